//! The variables that a package's code is given. A secret may have any name, so only those listed here pass.

use std::env;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

const PASSED: [&str; 26] = [
    // The system.
    "HOME",
    "USER",
    "LOGNAME",
    "TMPDIR",
    "TZ",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "CI",
    // Which Python runs, and what it links to.
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "PYENV_ROOT",
    "PYENV_VERSION",
    "PYTHONHOME",
    "PYTHONUSERBASE",
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
    // Windows.
    "SYSTEMROOT",
    "WINDIR",
    "COMSPEC",
    "PATHEXT",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
    "TEMP",
    "TMP",
];

/// `sources` is where the package's modules are.
pub(super) fn without_secrets(sources: &Path) -> io::Result<Vec<(&'static str, OsString)>> {
    // An empty or relative entry would now lead into the package.
    let listed = |name| -> Vec<PathBuf> {
        env::split_paths(&env::var_os(name).unwrap_or_default())
            .filter_map(|path| std::path::absolute(path).ok())
            .collect()
    };
    // Installed from a wheel, we stand beside the programs of a virtual environment that need not be activated.
    let beside = env::current_exe().ok().and_then(|program| program.parent().map(Path::to_owned));
    let path = env::join_paths(listed("PATH").into_iter().chain(beside));
    let python_path = env::join_paths([sources.to_owned()].into_iter().chain(listed("PYTHONPATH")));
    let set = [
        ("PATH", path.map_err(io::Error::other)?),
        ("PYTHONPATH", python_path.map_err(io::Error::other)?),
        ("PYTHONDONTWRITEBYTECODE", "1".into()),
        ("PYTHONIOENCODING", "utf-8".into()),
    ];
    Ok(PASSED.into_iter().filter_map(|name| Some((name, env::var_os(name)?))).chain(set).collect())
}
