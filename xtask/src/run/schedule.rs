//! Runs independent stages side by side.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::workers::Workers;
use crate::config::{Config, StageConfig};

/// Does `work` for each of the `planned` stages, which are in order with parents first, and gives it
/// the results of the stages upstream. All results stand at their stages' positions in the config.
pub fn side_by_side<T: Send + Sync>(
    config: &Config,
    planned: &[usize],
    workers: &Workers,
    work: impl Fn(&StageConfig, &BTreeMap<usize, &T>) -> T + Sync,
) -> Vec<Option<T>> {
    let results: Vec<OnceLock<T>> = config.stages.iter().map(|_| OnceLock::new()).collect();
    workers.map(planned, |&index| {
        let stage = &config.stages[index];
        let upstream =
            config.upstream(stage).into_iter().map(|at| (at, workers.wait(&results[at])));
        results[index].get_or_init(|| work(stage, &upstream.collect()));
    });
    results.into_iter().map(OnceLock::into_inner).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::{Condvar, Mutex};
    use std::time::Duration;

    use super::*;
    use crate::config::Source;

    #[test]
    fn independent_stages_overlap_and_a_child_gets_its_parent_s_result() {
        let text = "datasets.d = { path = 'd.csv', target = 'y' }
            stages.child = { kind = 'bridge', model = 'b' }
            stages.a = { kind = 'sweep', dataset = 'd' }
            stages.b = { kind = 'sweep', dataset = 'd' }";
        let config = Config::parse(&Source { file: String::new(), text: text.to_owned() }).unwrap();
        let (started, arrival) = (Mutex::new(0), Condvar::new());
        let job = |stage: &StageConfig, upstream: &BTreeMap<usize, &String>| {
            *started.lock().unwrap() += 1;
            arrival.notify_all();
            let patience = Duration::from_secs(60);
            let met =
                arrival.wait_timeout_while(started.lock().unwrap(), patience, |count| *count < 2);
            assert!(!met.unwrap().1.timed_out(), "{} ran alone", stage.name);
            let parent = upstream.values().next();
            parent.map_or(stage.name.clone(), |parent| format!("{} of {parent}", stage.name))
        };
        let results = side_by_side(&config, config.parents_first(), &Workers::new(2), job);
        assert_eq!(results.into_iter().flatten().collect::<Vec<_>>(), ["child of b", "a", "b"]);
    }
}
