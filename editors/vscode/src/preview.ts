import { execFile } from "node:child_process";
import { basename, dirname } from "node:path";
import * as vscode from "vscode";

/** Shows the page of `package-sdk graph` for one file beside the editor, and draws it again after each save. */
export class Preview implements vscode.Disposable {
  private shown: { panel: vscode.WebviewPanel; file: vscode.Uri } | undefined;
  private drawing: AbortController | undefined;
  // Any saved file may matter: a scenario, a schema, or a package that this one requires.
  private readonly saves = vscode.workspace.onDidSaveTextDocument(() => this.draw());

  constructor(private readonly binary: () => string) {}

  dispose(): void {
    this.saves.dispose();
    this.shown?.panel.dispose();
  }

  show(file = vscode.window.activeTextEditor?.document.uri): void {
    if (file?.scheme !== "file") {
      void vscode.window.showInformationMessage("Open a saved file of a package first.");
      return;
    }
    const panel = this.shown?.panel ?? this.open();
    panel.title = `Graph of ${basename(file.fsPath)}`;
    if (this.shown) panel.reveal(undefined, true);
    this.shown = { panel, file };
    this.draw();
  }

  private open(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      "packageSdk.graph",
      "Graph",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: false, enableFindWidget: true, localResourceRoots: [] },
    );
    panel.onDidDispose(() => {
      this.drawing?.abort();
      this.shown = undefined;
    });
    return panel;
  }

  draw(): void {
    if (!this.shown) return;
    const { panel, file } = this.shown;
    // An earlier drawing must not finish later and replace this one.
    this.drawing?.abort();
    const { signal } = (this.drawing = new AbortController());
    // `.env` is read from the workspace folder, as the language server reads it.
    const cwd = vscode.workspace.getWorkspaceFolder(file)?.uri.fsPath ?? dirname(file.fsPath);
    const args = ["graph", "--format=html", "--direction=down", "--color=never", file.fsPath];
    execFile(this.binary(), args, { cwd, signal, maxBuffer: Infinity }, (error, page, complaint) => {
      if (signal.aborted) return;
      // A package with errors still gives a page, which lists them.
      panel.webview.html = page || notice(complaint || `The graph cannot be drawn. ${error?.message}`);
    });
  }
}

function notice(text: string): string {
  const escaped = text.replace(/[&<]/g, (character) => `&#${character.charCodeAt(0)};`);
  return `<!doctype html><meta http-equiv="Content-Security-Policy" content="default-src 'none'"><pre>${escaped}</pre>`;
}
