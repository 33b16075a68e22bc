//! The one task that publishes diagnostics, and the session that it shares with the handlers.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::Notify;
use tower_lsp_server::Client;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::{MessageType, PublishDiagnosticsParams};

use super::session::Session;

/// Packages with no open file are analysed only once the editor has been silent for this long.
const QUIET: Duration = Duration::from_millis(100);
/// The pause between two of them. A message takes many turns of the runtime to reach its handler.
const BREATH: Duration = Duration::from_millis(1);

#[derive(Default)]
pub struct Shared {
    session: Mutex<Session>,
    /// Wakes the task that publishes diagnostics.
    changed: Notify,
    pub shut_down: AtomicBool,
}

impl Shared {
    /// Serves a message of the editor's.
    pub fn with<T>(&self, work: impl FnOnce(&mut Session) -> T) -> Result<T> {
        self.guarded(|session| {
            let result = work(session);
            session.last_heard = Some(Instant::now());
            result
        })
    }

    /// A panic fails only the request that caused it.
    fn guarded<T>(&self, work: impl FnOnce(&mut Session) -> T) -> Result<T> {
        let mut session = self.session.lock().unwrap_or_else(PoisonError::into_inner);
        catch_unwind(AssertUnwindSafe(|| work(&mut session))).map_err(|_| Error::internal_error())
    }

    pub fn change<T>(&self, work: impl FnOnce(&mut Session) -> T) -> Result<T> {
        let result = self.with(work);
        self.changed.notify_one();
        result
    }
}

fn until_quiet(session: &Session) -> Duration {
    session.last_heard.map_or(Duration::ZERO, |heard| QUIET.saturating_sub(heard.elapsed()))
}

pub async fn publish(client: Client, shared: Arc<Shared>) {
    let (sender, on_disk) = std::sync::mpsc::channel::<PathBuf>();
    let (mut _watcher, mut has_paused) = (None, false);
    loop {
        let is_idle = has_paused && shared.guarded(|session| until_quiet(session).is_zero()).unwrap_or(true);
        let news = shared.guarded(|session| {
            if is_idle {
                session.projects.search();
            }
            on_disk.try_iter().for_each(|path| session.projects.changed_on_disk(&path));
            session.projects.newly_watched()
        });
        // A folder is watched before it is read, so that no change falls between the two.
        if let Ok(Some(watched)) = news {
            let (sender, woken) = (sender.clone(), Arc::downgrade(&shared));
            let watcher = watched.watch(move |path| {
                let _ = sender.send(path);
                woken.upgrade().inspect(|shared| shared.changed.notify_one());
            });
            if let Err(error) = &watcher {
                client
                    .show_message(MessageType::WARNING, format!("package-sdk cannot see changes on disk: {error}"))
                    .await;
            }
            _watcher = watcher.ok();
        }
        // One package at a time, so that requests and further edits get their turn in a large workspace.
        let next = shared.guarded(|session| {
            let batch = session.next_diagnostics(is_idle);
            (batch, session.projects.has_unpublished().then(|| until_quiet(session).max(BREATH)))
        });
        let (batch, wait) = next.unwrap_or((Some(Vec::new()), None));
        has_paused = batch.is_none();
        let Some(batch) = batch else {
            if let Some(wait) = wait {
                let shared = shared.clone();
                tokio::task::spawn_blocking(move || {
                    std::thread::sleep(wait);
                    shared.changed.notify_one();
                });
            }
            shared.changed.notified().await;
            continue;
        };
        for PublishDiagnosticsParams { uri, diagnostics, version } in batch {
            client.publish_diagnostics(uri, diagnostics, version).await;
        }
        tokio::task::yield_now().await;
    }
}
