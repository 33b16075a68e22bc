import * as vscode from "vscode";
import { ExecuteCommandRequest, type LanguageClient, type Location } from "vscode-languageclient/node";

interface ListedPackage {
  package: string;
  uri: string;
  scenarios: { uri: string; path: string; name: string | null }[];
}

interface ScenarioResult {
  status: "passed" | "failed" | "invalid";
  durationMs: number;
  messages: { message: string; location: Location | null }[];
}

/** Lists scenario files in the Test Explorer, and runs them in the language server. */
export class ScenarioExplorer implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController("packageSdk", "Taimen scenarios");
  private readonly watcher = vscode.workspace.createFileSystemWatcher("**/tests/**/*.{yaml,yml}");
  private pending: NodeJS.Timeout | undefined;

  constructor(private readonly client: () => LanguageClient | undefined) {
    this.controller.refreshHandler = () => this.refresh();
    this.controller.createRunProfile("Run", vscode.TestRunProfileKind.Run, (request, token) => this.run(request, token), true);
    // The pause lets the server see the same change first.
    const later = (): void => {
      clearTimeout(this.pending);
      this.pending = setTimeout(() => void this.refresh(), 300);
    };
    this.watcher.onDidCreate(later);
    this.watcher.onDidChange(later);
    this.watcher.onDidDelete(later);
  }

  dispose(): void {
    clearTimeout(this.pending);
    this.watcher.dispose();
    this.controller.dispose();
  }

  async refresh(): Promise<void> {
    const item = (uri: string, label: string): vscode.TestItem => this.controller.createTestItem(uri, label, vscode.Uri.parse(uri));
    const packages = (await this.execute<ListedPackage[]>("package-sdk.listScenarios")) ?? [];
    this.controller.items.replace(
      packages.map((listed) => {
        const parent = item(listed.uri, listed.package);
        parent.children.replace(listed.scenarios.map((scenario) => item(scenario.uri, scenario.name || scenario.path)));
        return parent;
      }),
    );
  }

  private async run(request: vscode.TestRunRequest, token: vscode.CancellationToken): Promise<void> {
    const members = (items: vscode.TestItemCollection): vscode.TestItem[] => [...items].map(([, item]) => item);
    const leaves = (item: vscode.TestItem): vscode.TestItem[] => {
      if (request.exclude?.includes(item)) return [];
      return item.children.size > 0 ? members(item.children).flatMap(leaves) : [item];
    };
    const run = this.controller.createTestRun(request);
    for (const item of (request.include ?? members(this.controller.items)).flatMap(leaves)) {
      if (token.isCancellationRequested) break;
      run.started(item);
      await this.runOne(run, item).catch((error: Error) => run.errored(item, new vscode.TestMessage(error.message)));
    }
    run.end();
  }

  private async runOne(run: vscode.TestRun, item: vscode.TestItem): Promise<void> {
    const result = await this.execute<ScenarioResult>("package-sdk.runScenario", item.id, { quiet: true });
    if (result === undefined) throw new Error("The language server is not running.");
    const messages = result.messages.map(({ message, location }) => {
      const shown = new vscode.TestMessage(message);
      if (location) shown.location = this.client()?.protocol2CodeConverter.asLocation(location);
      return shown;
    });
    if (result.status === "passed") run.passed(item, result.durationMs);
    else if (result.status === "failed") run.failed(item, messages, result.durationMs);
    else run.errored(item, messages, result.durationMs);
  }

  private async execute<T>(command: string, ...args: unknown[]): Promise<T | undefined> {
    return this.client()?.sendRequest(ExecuteCommandRequest.type, { command, arguments: args });
  }
}
