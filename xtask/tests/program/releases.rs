//! What a run says when a release, and not the user, moved the numbers.

use crate::project::{Project, Run};

const RELEASE: &str = env!("CARGO_PKG_VERSION");
const CERTAIN: &str = "The release moved the numbers of line:";
const LIKELY: &str = "The release is the likely cause for line:";
const UNKNOWN: &str = "unless you changed the data or the config";

/// A study whose snapshots, like those of 0.1.0, name no release.
fn of_first_release(project: Project) -> Project {
    let project = project.accepted();
    for name in project.files("snapshots").keys() {
        project.edit(
            &format!("snapshots/{name}"),
            &format!("# written by ridgebook {RELEASE}\n"),
            "",
        );
    }
    project
}

fn move_a_number(project: &Project) {
    project.edit("snapshots/line.snap", "objective = 28.0000", "objective = 14.0000");
}

/// A study as left by a release that loaded other rows from the same file.
fn with_other_rows() -> Project {
    let project = of_first_release(Project::new());
    move_a_number(&project);
    let snapshot = project.read("snapshots/line.snap");
    let rows = &snapshot.split_once("training data = ").unwrap().1[..12];
    let other = "0123456789ab";
    project.edit("snapshots/line.snap", rows, other);

    // After its title and checksum, a record starts with the program's hash.
    let file = project.files("out/.cache").remove("line.record").unwrap();
    let parts: Vec<_> = file.splitn(3, |&byte| byte == b'\n').collect();
    let mut record = parts[2].to_vec();
    record[1..9].copy_from_slice(b"an older");
    let at = record.windows(12).position(|bytes| bytes == rows.as_bytes()).unwrap();
    record[at..at + 12].copy_from_slice(other.as_bytes());
    let checksum = blake3::hash(&record).to_string();
    project.write("out/.cache/line.record", [parts[0], checksum.as_bytes(), &record].join(&b'\n'));
    project
}

#[track_caller]
fn blames_no_release(run: Run) {
    assert!(!run.exits(1).out.contains("changelog"));
}

#[test]
fn a_new_release_alone_rewrites_no_snapshot() {
    let project = of_first_release(Project::new());
    let before = project.files("snapshots");
    assert!(!project.run("reproduce --force --accept").exits(0).out.contains("release"));
    assert_eq!(project.files("snapshots"), before);
}

#[test]
fn with_the_same_rows_and_settings_the_release_is_the_cause() {
    let project = of_first_release(Project::new());
    move_a_number(&project);
    project.remove("out");
    project.commit();
    for (words, code) in [("reproduce", 1), ("diff", 0), ("reproduce --accept", 0)] {
        (project.run(words).exits(code))
            .says(&[CERTAIN, "from 0.1.0 to", RELEASE])
            .says(&["`ridgebook changelog`", "upgrade steps"]);
    }
    project.run("diff HEAD").exits(0).says(&["line", "ridgebook", "0.1.0", RELEASE, "release"]);
    Project::empty().run("changelog").exits(0).says(&["## 0.1.0"]);
}

#[test]
fn with_other_rows_the_last_run_shows_that_the_files_are_the_same() {
    let project = with_other_rows();
    for words in ["reproduce", "reproduce", "reproduce --force"] {
        project.run(words).exits(1).says(&[CERTAIN]);
    }
    project.append("line.csv", "4,9\n");
    project.run("reproduce").exits(1).says(&[UNKNOWN]);
}

#[test]
fn with_other_rows_a_fresh_clone_claims_only_what_git_shows() {
    let project = with_other_rows();
    project.remove("out");
    project.run("reproduce").exits(1).says(&[UNKNOWN]).says(&["changelog"]);
    project.remove("out");
    project.commit();
    project.run("reproduce").exits(1).says(&[LIKELY]);

    project.append("line.csv", "4,9\n");
    project.run("reproduce").exits(1).says(&[UNKNOWN]);
    project.remove("out");
    project.commit();
    project.git("clone -q --depth 1 --no-local . ../shallow");
    for words in ["reproduce", "reproduce --config ../shallow"] {
        project.run(words).exits(1).says(&[UNKNOWN]);
    }
}

#[test]
fn the_user_s_own_change_is_not_blamed_on_a_release() {
    for project in [Project::new().accepted(), of_first_release(Project::new())] {
        project.configure("lambda = 14", "lambda = 7");
        blames_no_release(project.run("reproduce"));
        project.configure("lambda = 7", "lambda = 14");
        // The first row is dropped, so it changes a count and no hash.
        for row in ["5,\n", "4,9\n"] {
            project.append("line.csv", row);
            blames_no_release(project.run("reproduce"));
        }
    }
}

#[test]
fn an_edit_that_the_hashes_miss_is_not_taken_for_the_same_data() {
    let project = of_first_release(Project::new());
    project.remove("out");
    project.append("line.csv", "5,\n");
    project.run("reproduce").exits(1).says(&["rows.dropped"]).says(&[UNKNOWN]);
}

#[test]
fn a_new_search_is_not_blamed_on_a_release() {
    let project = Project::tuned().accepted();
    crate::snapshots::pin_elsewhere(&project);
    blames_no_release(of_first_release(project).run("reproduce --retune"));
}
