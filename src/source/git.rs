//! The files of a git revision, read from the object store. The work tree and the index are never touched.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

use super::snapshot::within_limit;
use super::{File, Memory, Snapshot};
use crate::secret::mask_urls;

/// A file of a commit.
pub struct Entry {
    /// From the top of the repository, with `/`.
    pub path: String,
    pub id: String,
    pub mode: Mode,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Plain,
    Executable,
    Link,
}

/// A revision, with its files at the paths that they would have in the work tree.
pub struct Revision {
    pub root: PathBuf,
    /// Every file, without its text.
    names: Memory,
    blobs: BTreeMap<PathBuf, String>,
    store: Mutex<Store>,
}

/// One `git cat-file --batch`, which gives blobs as they are asked for.
pub struct Store {
    child: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Revision {
    /// A revision of the repository around `folder`. The error is a whole message.
    pub fn open(folder: &Path, revision: &str) -> io::Result<Self> {
        let root = output(folder, &["rev-parse", "--show-toplevel"])?;
        let root = dunce::canonicalize(root.trim_end_matches(['\r', '\n']))?;
        let unknown = || io::Error::other(format!("the repository at `{}` has no such revision", root.display()));
        if revision.starts_with('-') {
            return Err(unknown());
        }
        let commit = output(&root, &["rev-parse", "--verify", "--quiet", &format!("{revision}^{{commit}}")])
            .map_err(|_| unknown())?;
        let (links, blobs): (Vec<_>, _) =
            tree(&root, commit.trim())?.into_iter().partition(|entry| entry.mode == Mode::Link);
        let mut opened =
            Self { names: Memory::default(), blobs: BTreeMap::new(), store: Mutex::new(Store::open(&root)?), root };
        blobs.into_iter().for_each(|blob| opened.add(opened.root.join(blob.path), blob.id));
        links.into_iter().try_for_each(|link| opened.follow(&opened.root.join(link.path), &link.id))?;
        Ok(opened)
    }

    fn add(&mut self, path: PathBuf, id: String) {
        self.names.insert(&path, "");
        self.blobs.insert(path, id);
    }

    /// Shows the target of a link under the link's name, as the disk does. One that leaves the repository is left out.
    fn follow(&mut self, link: &Path, id: &str) -> io::Result<()> {
        let written = self.blob(id)?;
        let Some(target) = self.names.resolve(&link.with_file_name(written)) else { return Ok(()) };
        if link.starts_with(&target) {
            return Ok(());
        }
        let below =
            self.blobs.range(target.clone()..).map_while(|(path, id)| Some((path.strip_prefix(&target).ok()?, id)));
        let copies: Vec<_> = below.map(|(inner, id)| (link.iter().chain(inner).collect(), id.clone())).collect();
        copies.into_iter().for_each(|(path, id)| self.add(path, id));
        Ok(())
    }

    fn blob(&self, id: &str) -> io::Result<String> {
        let content = self.store.lock().unwrap_or_else(PoisonError::into_inner).text_blob(id)?;
        String::from_utf8(content).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
    }
}

impl Snapshot for Revision {
    fn read(&self, path: &Path) -> io::Result<Arc<File>> {
        let id = self.resolve(path).and_then(|path| self.blobs.get(&path)).ok_or(io::ErrorKind::NotFound)?;
        Ok(File::new(path, self.blob(id)?))
    }

    fn list(&self, folder: &Path, depth: usize) -> Vec<PathBuf> {
        self.resolve(folder).map_or(Vec::new(), |folder| self.names.list(&folder, depth))
    }

    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        self.names.resolve(path)
    }
}

impl Store {
    pub fn open(root: &Path) -> io::Result<Self> {
        let mut command = git(root, &["cat-file", "--batch"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (requests, answers) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { child, requests, answers: BufReader::new(answers) })
    }

    pub fn blob(&mut self, id: &str) -> io::Result<Vec<u8>> {
        self.blob_if(id, |_| Ok(()))
    }

    /// Refuses what the disk would refuse for its size.
    fn text_blob(&mut self, id: &str) -> io::Result<Vec<u8>> {
        self.blob_if(id, within_limit)
    }

    fn blob_if(&mut self, id: &str, admit: fn(u64) -> io::Result<()>) -> io::Result<Vec<u8>> {
        let Self { requests, answers, .. } = self;
        requests.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        answers.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<usize>().ok());
        let size = size.ok_or_else(|| io::Error::other(format!("git lacks the object {id}")))?;
        // A line end follows the content.
        if let Err(refusal) = admit(size as u64) {
            io::copy(&mut answers.take(size as u64 + 1), &mut io::sink())?;
            return Err(refusal);
        }
        let mut content = vec![0; size + 1];
        answers.read_exact(&mut content)?;
        content.pop();
        Ok(content)
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// The files of a commit. Submodules are left out.
pub fn tree(folder: &Path, commit: &str) -> io::Result<Vec<Entry>> {
    let listing = output(folder, &["ls-tree", "-r", "-z", "--full-tree", commit])?;
    let entry = |line: &str| {
        let (about, path) = line.split_once('\t')?;
        let (mode, id) = match about.split(' ').collect::<Vec<_>>()[..] {
            ["120000", _, id] => (Mode::Link, id),
            ["100755", _, id] => (Mode::Executable, id),
            [_, "blob", id] => (Mode::Plain, id),
            _ => return None,
        };
        Some(Entry { path: path.to_owned(), id: id.to_owned(), mode })
    };
    Ok(listing.split('\0').filter_map(entry).collect())
}

fn git(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).args(arguments);
    // A hook sets these for its own repository, which git would then take for the one at `folder`.
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_QUARANTINE_PATH"] {
        command.env_remove(name);
    }
    command
}

/// What a git command prints. The error is a whole message.
pub fn output(folder: &Path, arguments: &[&str]) -> io::Result<String> {
    let output = git(folder, arguments).output().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => io::Error::other("`git` is not installed, or not on the PATH"),
        _ => io::Error::other(format!("`git` cannot be run: {error}")),
    })?;
    if !output.status.success() {
        // The cause may come from ssh or the server, ahead of git's own line. Only advice follows that.
        let said = mask_urls(&String::from_utf8_lossy(&output.stderr));
        let (before, fatal) = said.split_once("fatal: ").unwrap_or((&said, ""));
        let lines: Vec<_> = before.lines().chain(fatal.lines().next()).filter(|line| !line.is_empty()).collect();
        return Err(io::Error::other(format!("git says: {}", lines.join("; "))));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
