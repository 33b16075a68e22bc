//! The language server: a shell that turns the protocol into calls of `check`, `ide` and `scenario`.
//!
//! Handlers run one at a time and change the session before their first `await`, so edits apply in order. One task
//! publishes all diagnostics, so an older set can never overtake a newer one.

mod capabilities;
mod convert;
mod diagnostics;
mod documents;
mod features;
mod projects;
mod publisher;
mod scenarios;
mod session;

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use serde_json::Value;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer, LspService, Server};

use publisher::{Shared, publish};

/// Serves one editor until it says `exit`. The status is 0 only if it said `shutdown` first.
pub fn serve() -> io::Result<u8> {
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    let shared = Arc::new(Shared::default());
    runtime.block_on(async {
        let (service, socket) = LspService::new(|client| Backend { client, shared: shared.clone() });
        Server::new(tokio::io::stdin(), tokio::io::stdout(), socket).serve(service).await;
    });
    // A thread may still be blocked on standard input.
    runtime.shutdown_background();
    Ok(u8::from(!shared.shut_down.load(Ordering::Relaxed)))
}

struct Backend {
    client: Client,
    shared: Arc<Shared>,
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        self.shared.with(|session| session.initialize(params))
    }

    async fn initialized(&self, _: InitializedParams) {
        tokio::spawn(publish(self.client.clone(), self.shared.clone()));
    }

    async fn shutdown(&self) -> Result<()> {
        self.shared.shut_down.store(true, Ordering::Relaxed);
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let _ = self.shared.change(|session| session.open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let _ = self.shared.change(|session| session.edit(params));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        let _ = self.shared.change(|session| session.close(&params.text_document.uri));
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let _ = self.shared.change(|session| session.change_roots(&params.event.added, &params.event.removed));
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.shared.with(|session| session.completion(&params.text_document_position))
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        self.shared.with(|session| session.signature_help(&params.text_document_position_params))
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.shared.with(|session| session.hover(&params.text_document_position_params))
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        self.shared.with(|session| session.definition(&params.text_document_position_params))
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.shared
            .with(|session| session.references(&params.text_document_position, params.context.include_declaration))
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        self.shared.with(|session| session.document_symbols(&params.text_document.uri))
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<WorkspaceSymbolResponse>> {
        self.shared.with(|session| Some(session.workspace_symbols(&params.query)))
    }

    async fn semantic_tokens_full(&self, params: SemanticTokensParams) -> Result<Option<SemanticTokensResult>> {
        self.shared.with(|session| session.semantic_tokens(&params.text_document.uri))
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        self.shared.with(|session| session.prepare_rename(&params))?.transpose().map_err(request_failed)
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        self.shared
            .with(|session| session.rename(&params.text_document_position, &params.new_name))?
            .transpose()
            .map_err(request_failed)
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        self.shared.with(|session| session.code_actions(&params.text_document.uri, params.range))
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.shared.with(|session| session.code_lenses(&params.text_document.uri))
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let reply = self
            .shared
            .change(|session| session.execute(&params.command, &params.arguments))?
            .map_err(Error::invalid_params)?;
        if let Some((kind, message)) = reply.message {
            self.client.show_message(kind, message).await;
        }
        Ok(Some(reply.result))
    }
}

/// The protocol's error for a well-formed request that cannot be granted. Editors show its message.
fn request_failed(message: String) -> Error {
    Error { code: (-32803).into(), message: message.into(), data: None }
}
