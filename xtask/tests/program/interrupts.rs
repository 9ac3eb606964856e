//! No process of a command outlives the program.

use std::fs;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crate::project::{Project, Run};

/// It starts a child that ignores signals, and one that leaves its process group.
const SCRIPT: &str = "touch result
test -e quick && { sleep 600 & echo $! > left; exit; }
sh -c 'trap \"\" INT TERM; echo $$ >> pids; exec sleep 600' &
timeout 600 sh -c 'echo $$ >> pids; exec sleep 600' &
echo $$ >> pids
wait
";

fn is_running(pid: &str) -> bool {
    fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z"))
}

#[track_caller]
fn wait_until(holds: impl Fn() -> bool) {
    assert!((0..3000).any(|_| holds() || (sleep(Duration::from_millis(20)), false).1));
}

#[test]
fn an_interrupt_or_a_kill_ends_the_command_and_it_does_not_count_as_done() {
    let project = Project::empty();
    project.write(
        "pipeline.toml",
        "stages.slow = { kind = 'command', run = 'sh slow.sh', outputs = 'result' }",
    );
    project.write("slow.sh", SCRIPT);
    for signal in ["INT", "TERM", "KILL"] {
        project.write("quick", "");
        project.run("reproduce --accept").exits(0).ran(&["slow"]);
        wait_until(|| !is_running(project.read("left").trim()));
        project.remove("quick");
        project.write("pids", "");

        let mut program =
            project.command("reproduce --force").stderr(Stdio::null()).spawn().unwrap();
        wait_until(|| project.read("pids").lines().count() == 3);
        assert!(project.read("pids").lines().all(is_running));
        Run::of(Command::new("kill").args(["-s", signal, &program.id().to_string()])).exits(0);
        assert_eq!(program.wait().unwrap().code(), None);
        wait_until(|| !project.read("pids").lines().any(is_running));
        project.run("status").exits(1).says(&["slow", "did not finish"]);
    }
}
