//! A command's process, which must not outlive the program.

use std::fs::File;
use std::io;
use std::path::{self, Path};
use std::process::{Command, ExitStatus, Stdio};

use crate::config::Invocation;

/// Runs a command in `folder` to its end. All that it prints goes to `log`.
pub fn run(invocation: &Invocation, folder: &Path, log: File) -> io::Result<ExitStatus> {
    let mut command = match invocation {
        Invocation::Shell(line) => system::shell(line),
        Invocation::Direct(words) => {
            let program = Path::new(&words[0]);
            // Systems differ on the folder in which a relative path starts.
            let mut command = match program.components().count() > 1 {
                true => Command::new(path::absolute(folder.join(program))?),
                false => Command::new(program),
            };
            command.args(&words[1..]);
            command
        }
    };
    system::run(
        command.current_dir(folder).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log),
    )
}

/// Each command shares a process group with a guard, which ends the group once its pipe from the
/// program closes. So even a program that is killed outright leaves nothing running.
#[cfg(unix)]
mod system {
    use std::collections::BTreeMap;
    use std::io::{self, Write};
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, ExitStatus, Stdio};
    use std::sync::{Mutex, MutexGuard, PoisonError};
    use std::thread;

    use signal_hook::consts::{SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::emulate_default_handler;

    /// By process id. It is `None` until signals are watched.
    static GUARDS: Mutex<Option<BTreeMap<u32, Child>>> = Mutex::new(None);

    pub fn shell(line: &str) -> Command {
        let mut shell = Command::new("/bin/sh");
        shell.arg("-c").arg(line);
        shell
    }

    pub fn run(command: &mut Command) -> io::Result<ExitStatus> {
        let mut locked = guards();
        if locked.is_none() {
            watch_signals()?;
        }
        let mut guard = shell(include_str!("guard.sh"))
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let group = guard.id();
        let child = command.process_group(group.cast_signed()).spawn();
        tell(&mut guard, child.as_ref().map_or(group, Child::id));
        locked.get_or_insert_default().insert(group, guard);
        drop(locked);

        let status = child.and_then(|mut child| child.wait());
        let guard = guards().as_mut().and_then(|all| all.remove(&group));
        if let Some(mut guard) = guard {
            tell(&mut guard, "ended");
            guard.wait()?;
        }
        status
    }

    fn guards() -> MutexGuard<'static, Option<BTreeMap<u32, Child>>> {
        GUARDS.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A command may have killed its whole group, and then there is nothing left to guard.
    fn tell(guard: &mut Child, line: impl std::fmt::Display) {
        let _ = guard.stdin.as_mut().map(|pipe| writeln!(pipe, "{line}"));
    }

    /// On an interrupt, the program ends only after its commands have.
    fn watch_signals() -> io::Result<()> {
        let mut signals = Signals::new([SIGINT, SIGTERM])?;
        thread::spawn(move || {
            let Some(signal) = signals.forever().next() else { return };
            // The lock is never released, so no other command starts or counts as done.
            let mut locked = guards();
            let all = locked.get_or_insert_default();
            all.values_mut().for_each(|guard| guard.stdin = None);
            all.values_mut().for_each(|guard| _ = guard.wait());
            let _ = emulate_default_handler(signal);
        });
        Ok(())
    }
}

/// Windows sends an interrupt to every process of the console.
#[cfg(windows)]
mod system {
    use std::io;
    use std::os::windows::process::CommandExt;
    use std::process::{Command, ExitStatus};

    pub fn shell(line: &str) -> Command {
        let mut shell = Command::new("cmd");
        // cmd does not read the usual escapes, and with /S it drops only the outer quotes.
        shell.raw_arg(format!("/D /S /C \"{line}\""));
        shell
    }

    pub fn run(command: &mut Command) -> io::Result<ExitStatus> {
        command.status()
    }
}
