//! `memory` bounds the whole process.

use std::fs;
use std::process::Stdio;

use crate::project::Project;

/// Reproduces one sweep of `table` within `budget` MiB, and gives the most that was resident, in MiB.
fn peak(table: &str, budget: u64, stage: &str) -> u64 {
    let project = Project::empty();
    project.write("d.csv", table);
    let data = "datasets.d = { path = 'd.csv', target = 'y' }";
    let stage = format!("stages.s = {{ kind = 'sweep', dataset = 'd', {stage} }}");
    project.write("pipeline.toml", format!("memory = '{budget} MiB'\n{data}\n{stage}"));
    let mut command = project.command("reproduce --accept");
    let mut child = command.env("RAYON_NUM_THREADS", "2").stdout(Stdio::null()).spawn().unwrap();
    // The kernel keeps the high-water mark for as long as the process lives.
    let mut kilobytes = 0;
    while child.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let mark = status.split_once("VmHWM:").and_then(|(_, rest)| rest.split_whitespace().next());
        kilobytes = mark.map_or(kilobytes, |mark| mark.parse().unwrap());
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    assert!(child.wait().unwrap().success() && kilobytes > 0);
    kilobytes >> 10
}

#[test]
fn half_a_million_rows_stay_within_the_budget() {
    let mut random = fastrand::Rng::with_seed(1);
    let row = |_| {
        let x = 6.0 * random.f64();
        format!("{x:.9},{:.4}\n", x.sin() + 0.3 * random.f64())
    };
    let table = "x,y\n".to_owned() + &(0..500_000).map(row).collect::<String>();
    let peak = peak(&table, 100, "kernel = 'gaussian', sigma = 1");
    assert!(peak < 100, "{peak} MiB");
}

#[test]
fn five_hundred_classes_stay_within_the_budget() {
    let mut random = fastrand::Rng::with_seed(2);
    let row = |row: u32| {
        format!("{:.3},{:.3},c{}\n", f64::from(row % 500) + random.f64(), random.f64(), row % 500)
    };
    let table = "a,b,y\n".to_owned() + &(0..1500).map(row).collect::<String>();
    let peak = peak(&table, 200, "sigma = 1");
    assert!(peak < 200, "{peak} MiB");
}
