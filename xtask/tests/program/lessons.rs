//! What a `fit` learnt, as it is kept beside its snapshot.

use crate::project::{Project, wave};

fn study() -> Project {
    let project = Project::empty();
    project.write("wave.csv", wave(60));
    project.write(
        "pipeline.toml",
        "figures = false\n[datasets.d]\npath = \"wave.csv\"\ntarget = \"y\"\n\
         [stages.best]\nkind = \"fit\"\ndataset = \"d\"\n",
    );
    project.accepted()
}

fn pins(project: &Project) -> Vec<String> {
    project.files("snapshots/pins").into_keys().collect()
}

#[test]
fn a_clone_fits_from_the_pins_and_says_if_they_are_missing() {
    let project = study();
    let ([file], before) = (&pins(&project)[..], project.files("snapshots")) else { panic!() };
    let name = file.split('.').nth(1).unwrap();
    assert!(project.read("snapshots/best.snap").contains(&format!("@pins {name}\n")));
    project.remove("out");
    project.run("reproduce").exits(0).ran(&["best"]);
    assert_eq!(project.files("snapshots"), before);

    project.remove("snapshots/pins");
    project.run("reproduce").complains(&[&format!("pins/best.{name}.bin is missing")]);
    project.run("reproduce --accept").exits(0);
    assert_eq!(project.files("snapshots"), before);
}

#[test]
fn a_pending_snapshot_has_its_own_pins_until_it_is_accepted_or_withdrawn() {
    let project = study();
    let accepted = pins(&project);
    project.write("wave.csv", wave(70));
    project.run("reproduce").exits(1);
    assert_eq!(pins(&project).len(), 2);
    project.write("wave.csv", wave(60));
    project.run("reproduce").exits(0);
    assert_eq!(pins(&project), accepted);

    // As `cargo insta review` accepts it.
    project.write("wave.csv", wave(70));
    project.run("reproduce").exits(1);
    project.write("snapshots/best.snap", project.read("snapshots/best.snap.new"));
    project.remove("snapshots/best.snap.new");
    project.run("reproduce").exits(0);
    assert!(pins(&project).len() == 1 && pins(&project) != accepted);
}

#[test]
fn a_logarithm_of_a_target_below_zero_is_refused_at_its_line() {
    let project = study();
    project.append("pipeline.toml", "transform = \"log\"\n");
    project
        .run("reproduce")
        .complains(&["needs a positive target"])
        .complains(&["pipeline.toml:8"]);
}
