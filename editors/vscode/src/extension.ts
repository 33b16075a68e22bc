import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { ScenarioExplorer } from "./explorer";
import { Preview } from "./preview";

const SETTING = "packageSdk.path";

let client: LanguageClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const explorer = new ScenarioExplorer(() => client);
  const preview = new Preview(binary);
  void vscode.commands.executeCommand("setContext", "packageSdk.active", true);
  // Restarts wait for each other, so that two servers never run at once.
  let latest: Promise<void> = Promise.resolve();
  const restart = (): Promise<void> => {
    const again = async (): Promise<void> => {
      preview.draw();
      await deactivate();
      client = await start();
      await explorer.refresh();
    };
    latest = latest.then(again, again);
    return latest;
  };
  context.subscriptions.push(
    explorer,
    preview,
    vscode.commands.registerCommand("packageSdk.preview", (file?: vscode.Uri) => preview.show(file)),
    vscode.commands.registerCommand("packageSdk.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration(SETTING) && restart()),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  const running = client;
  client = undefined;
  await running?.dispose();
}

function binary(): string {
  return vscode.workspace.getConfiguration().get<string>(SETTING) || "package-sdk";
}

async function start(): Promise<LanguageClient | undefined> {
  const command = binary();
  const obstacle = await probe(command);
  if (obstacle !== undefined) {
    void complain(obstacle);
    return undefined;
  }
  const started = new LanguageClient(
    "packageSdk",
    "package-sdk",
    { command, args: ["lsp"] },
    { documentSelector: ["yaml", "json"].map((language) => ({ scheme: "file", language })) },
  );
  await started.start();
  return started;
}

/** Why the binary cannot serve, if it cannot. The Python SDK has the same name, but no `lsp` command. */
async function probe(command: string): Promise<string | undefined> {
  try {
    await promisify(execFile)(command, ["lsp", "--help"], { timeout: 10_000 });
    return undefined;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ENOENT"
      ? `The package-sdk binary was not found as "${command}".`
      : `"${command} lsp" does not run. The Python SDK has the same name, but no language server.`;
  }
}

async function complain(obstacle: string): Promise<void> {
  const advice = `Install the binary on your PATH, or name it in the setting ${SETTING}.`;
  if (await vscode.window.showErrorMessage(`${obstacle} ${advice}`, "Open the setting")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", SETTING);
  }
}
