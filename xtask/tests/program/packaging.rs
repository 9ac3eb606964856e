//! What ships beside the program: licence texts and workflows.

use std::fs;
use std::process::Command;

use crate::project::{CHECKOUT, Run};

fn read(name: &str) -> String {
    fs::read_to_string(format!("{CHECKOUT}/{name}")).unwrap()
}

#[test]
fn each_package_holds_its_licences_and_those_of_the_fonts_that_it_embeds() {
    let licences = [
        ("LICENSE-MIT", "Permission is hereby granted"),
        ("LICENSE-APACHE", "Apache License"),
        ("LICENSE-DEJAVU", "Bitstream Vera Fonts Copyright"),
        ("LICENSE-UNIFONT", "SIL OPEN FONT LICENSE Version 1.1"),
    ];
    for (folder, count) in [
        (".", 4),
        ("crates/render", 4),
        ("crates/core", 2),
        ("crates/data", 2),
        ("crates/experiments", 2),
    ] {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["package", "--list", "--allow-dirty", "--offline"]);
        let files = Run::of(cargo.current_dir(format!("{CHECKOUT}/{folder}"))).exits(0).out;
        for (name, words) in &licences[..count] {
            assert!(files.lines().any(|file| file == *name), "{folder} lacks {name}");
            assert!(read(&format!("{folder}/{name}")).contains(words), "{folder}/{name}");
        }
    }
}

#[test]
fn both_workflows_cache_on_main_before_a_number_can_fail_and_diff_the_merge_s_parent() {
    let manual = read("docs/review.md");
    for workflow in [&read(".github/workflows/study.yml"), manual.split("```yaml").nth(1).unwrap()]
    {
        let mut rest = workflow;
        for step in ["push:", "cache/restore@", "cache/save@", " reproduce\n", "diff HEAD^1 "] {
            rest = rest.split_once(step).unwrap_or_else(|| panic!("no {step:?} in its place")).1;
        }
        // These versions run on Node 20.
        for old in ["checkout@v4", "restore@v4", "save@v4", "artifact@v4", "artifact@v5"] {
            assert!(!workflow.contains(old), "{old}");
        }
    }
}
