//! The order of the stages, which follows from the files that one writes and another reads.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::layout::{COMMAND_LOG, Layout};
use super::source::Problems;
use super::{Config, StageConfig};

/// The stage that writes each file or folder, by its place.
#[derive(Default)]
struct Makers(BTreeMap<PathBuf, usize>);

impl Makers {
    /// The stages that write a file, a folder around it, or something within it.
    fn of(&self, place: &Path) -> BTreeSet<usize> {
        let around = place.ancestors().filter_map(|folder| self.0.get(folder));
        let within = self.0.range(place.to_owned()..).take_while(|(own, _)| own.starts_with(place));
        around.chain(within.map(|(_, stage)| stage)).copied().collect()
    }
}

impl Config {
    /// Finds the makers of each stage's files, and puts the stages in order.
    pub(super) fn link(&mut self, layout: &Layout, problems: &mut Problems) {
        let makers = self.makers(layout, problems);
        let of = |path: &Path| makers.of(&layout.place(path));
        for dataset in self.datasets.values_mut() {
            dataset.makers = dataset.files().flat_map(|(_, path)| of(path)).collect();
        }
        for stage in &mut self.stages {
            let data = stage.variants.iter().flat_map(|own| &self.datasets[&own.dataset].makers);
            stage.makers = data.copied().collect();
            let Some(command) = &stage.command else { continue };
            stage
                .makers
                .extend(command.inputs.iter().chain(&command.scripts).flat_map(|path| of(path)));
            for input in &command.inputs {
                if layout.summaries().iter().any(|late| layout.place(input).starts_with(late)) {
                    let problem = format!(
                        "{} is written after every stage; read a stage's own files, such as its numbers.json",
                        input.display()
                    );
                    problems.add(stage.place.of("inputs"), problem);
                }
            }
        }
        let (mut depths, mut path) = (vec![None; self.stages.len()], Vec::new());
        let mut order: Vec<_> = (0..self.stages.len()).collect();
        if let Err(circle) =
            order.iter().try_for_each(|&at| self.depth(at, &mut depths, &mut path).map(drop))
        {
            let link = |pair: &[usize]| self.link_in_words(pair[0], pair[1], &of);
            let links: Vec<_> = circle.windows(2).map(link).collect();
            let first = &self.stages[circle[0]];
            problems.add(
                first.place.of(if first.command.is_some() { "inputs" } else { "dataset" }),
                format!(
                    "the stages form a cycle: {}; write the result to another file",
                    links.join(", and ")
                ),
            );
        }
        order.sort_by_key(|&at| depths[at]);
        self.order = order;
    }

    /// Each stage has its folder under `out/`, and a command its outputs as well.
    fn makers(&self, layout: &Layout, problems: &mut Problems) -> Makers {
        let folders = Makers(self.stage_names().map(|name| layout.output(name)).zip(0..).collect());
        let (reserved, mut makers) =
            (Makers(layout.reserved().zip(0..).collect()), Makers::default());
        for (index, stage) in self.stages.iter().enumerate() {
            let Some(command) = &stage.command else { continue };
            let (own, mut places) = (layout.output(&stage.name), Vec::new());
            for output in &command.outputs {
                let place = layout.place(output);
                // The command's own numbers may stand there, unless scores are added to them.
                let is_all_numbers =
                    command.numbers.as_ref() == Some(output) && command.predictions.is_none();
                let is_reserved = !reserved.of(&place).is_empty()
                    || layout.split_at(output).is_some()
                    || folders.of(&place).iter().any(|&other| other != index)
                    || [own.clone(), own.join(COMMAND_LOG)].contains(&place)
                    || (place == own.join("numbers.json") && !is_all_numbers);
                let writer = match makers.of(&place).first() {
                    _ if is_reserved => "ridgebook itself",
                    Some(&other) => &self.stages[other].name,
                    None => {
                        places.push((place, index));
                        continue;
                    }
                };
                let key =
                    if command.numbers.as_ref() == Some(output) { "numbers" } else { "outputs" };
                let problem = format!(
                    "{} overlaps with the files of {writer}; write elsewhere",
                    output.display()
                );
                problems.add(stage.place.of(key), problem);
            }
            makers.0.extend(places);
        }
        makers.0.extend(folders.0);
        makers
    }

    /// How many stages must run one after another before this one. An error is a circle of stages,
    /// each of which needs the next. `path` holds those that wait for this one.
    fn depth(
        &self,
        stage: usize,
        known: &mut [Option<usize>],
        path: &mut Vec<usize>,
    ) -> Result<usize, Vec<usize>> {
        if let Some(depth) = known[stage] {
            return Ok(depth);
        }
        if let Some(start) = path.iter().position(|&other| other == stage) {
            return Err([&path[start..], &[stage]].concat());
        }
        path.push(stage);
        let mut depth = 0;
        for needed in self.stages[stage].needs() {
            depth = depth.max(1 + self.depth(needed, known, path)?);
        }
        path.pop();
        Ok(*known[stage].insert(depth))
    }

    fn link_in_words(
        &self,
        at: usize,
        needed: usize,
        of: &dyn Fn(&Path) -> BTreeSet<usize>,
    ) -> String {
        let stage @ StageConfig { name, command, .. } = &self.stages[at];
        let own = command.iter().flat_map(|command| command.inputs.iter().chain(&command.scripts));
        let data =
            self.datasets_of(stage).flat_map(|dataset| dataset.files()).map(|(_, path)| path);
        let other = &self.stages[needed].name;
        match own.map(PathBuf::as_path).chain(data).find(|path| of(path).contains(&needed)) {
            Some(path) => format!("{name} reads {} from {other}", path.display()),
            None => format!("{name} builds on {other}"),
        }
    }
}
