//! One file's typed columns by their role.

use std::path::Path;

use super::roles::{Roles, group_column};
use super::{measurements, spellings, sums, time};
use crate::cell::date::format_date;
use crate::encoder::{Encoder, Target};
use crate::error::{DataError, Result};
use crate::feature::Feature;
use crate::file::{self, TableFile};
use crate::notation::Trained;
use crate::spec::{ColumnType, DatasetSpec, FeatureChoice, TestSet};
use crate::summary::{FileSummary, count};
use crate::table::{Column, Plan, Retained, Survey};

pub(crate) struct Sample {
    pub file: TableFile,
    pub targets: Vec<Column>,
    /// In the data file the candidates; in a test file the encoder's features.
    pub features: Vec<Column>,
    pub weight: Option<Column>,
    pub group: Option<Column>,
    /// A category, in the data file only.
    pub id: Option<Column>,
    /// A category, in the data file only.
    pub split: Option<Column>,
    pub time: Option<Column>,
    pub lines: Vec<u64>,
    pub summary: FileSummary,
}

/// A column's position in the file, and its type unless that is to be guessed.
type Request = (usize, Option<ColumnType>);

struct Requests {
    targets: Vec<Request>,
    features: Vec<Request>,
    weight: Option<usize>,
    group: Option<usize>,
    id: Option<usize>,
    split: Option<usize>,
    time: Option<Request>,
    /// For a test file, how training wrote the features and then the targets.
    trained: Vec<Trained>,
}

impl Sample {
    /// Reads the data file, whose columns' types are still open.
    pub fn read_data(spec: &DatasetSpec, base: &Path, memory: u64) -> Result<Self> {
        let file = open(&base.join(&spec.path), &Roles::sought(spec), spec, "path")?;
        check_sheet(spec, base, &file)?;
        let mut roles = Roles::resolve(spec, &file)?;
        let used = roles.targets.iter().chain(&roles.candidates).chain(&roles.weight);
        let survey = survey(&file, spec, &used.copied().collect::<Vec<_>>(), memory)?;

        let is_listed = matches!(spec.features, FeatureChoice::Only(_));
        let empty =
            roles.candidates.extract_if(.., |at| !is_listed && survey.is_empty(*at)).count();
        let request = |&at: &usize| (at, roles.types.get(&at).copied());
        let target = |&at: &usize| {
            let tally = survey.tally(at);
            let kind = match (roles.types.get(&at), tally.guess()) {
                (Some(ColumnType::Boolean), _) | (None, ColumnType::Boolean) => {
                    Some(ColumnType::Category)
                }
                // A price may happen to look like YYYYMMDD.
                (None, ColumnType::Date) if tally.dates.cells == 0 => Some(ColumnType::Number),
                (declared, _) => declared.copied(),
            };
            (at, kind)
        };
        let guess_time = || {
            let kind =
                |at: usize| roles.types.get(&at).copied().unwrap_or(survey.tally(at).guess());
            let others = (0..file.names.len())
                .filter(|at| !roles.targets.contains(at) && !survey.is_empty(*at));
            time::choose(others.map(|at| (at, file.names[at].as_str(), kind(at))))
        };
        let by_time = matches!(spec.test, TestSet::Last(_));
        let requests = Requests {
            targets: roles.targets.iter().map(target).collect(),
            features: roles.candidates.iter().map(request).collect(),
            weight: roles.weight,
            group: roles.group,
            id: roles.id,
            split: roles.split,
            time: by_time.then(|| roles.time.or_else(guess_time)).flatten().as_ref().map(request),
            trained: Vec::new(),
        };
        let mut sample = Self::read(file, survey, &requests, spec, &spec.path)?;
        sample.summary.skipped.extend((empty > 0).then(|| count(empty, "empty column")));
        let positions = roles.candidates.iter().chain(&roles.targets);
        for (column, at) in sample.features.iter_mut().chain(&mut sample.targets).zip(positions) {
            if roles.types.get(at) != Some(&ColumnType::Category) {
                measurements::check(column, &sample.lines, roles.targets.contains(at))?;
                spellings::merge(column, &sample.lines)?;
            }
        }
        if let [target] = sample.targets.as_slice()
            && !roles.types.contains_key(&roles.targets[0])
            && sample.has_two_values(target)
        {
            sample.targets[0].relevel(|_, value| value.to_string());
        }
        sample.complete_summary();
        Ok(sample)
    }

    /// Reads a test file, whose columns have the types that they had in training.
    pub fn read_test(
        spec: &DatasetSpec,
        base: &Path,
        path: &Path,
        encoder: &Encoder,
        memory: u64,
    ) -> Result<Self> {
        let targets: Vec<(&str, ColumnType)> = match &encoder.target {
            Target::Quantities(all) => all.iter().map(|q| (&*q.name, ColumnType::Number)).collect(),
            Target::Classes { name, .. } => vec![(name, ColumnType::Category)],
        };
        let features: Vec<_> =
            encoder.features.iter().map(|f| (&*f.name, f.column_type())).collect();
        let sought: Vec<&str> = targets.iter().chain(&features).map(|&(name, _)| name).collect();
        let file = open(&base.join(path), &sought, spec, "test")?;
        let positions = file.positions(&sought).map_err(|error| error.for_key("test"))?;
        let kinds = targets.iter().chain(&features).map(|&(_, kind)| Some(kind));
        let mut located = positions.into_iter().zip(kinds);
        let mut trained: Vec<_> = encoder.features.iter().map(Feature::trained).collect();
        if let Target::Quantities(all) = &encoder.target {
            trained.extend(all.iter().map(|q| Trained { notation: q.notation, range: q.range }));
        }
        let requests = Requests {
            targets: located.by_ref().take(targets.len()).collect(),
            features: located.collect(),
            weight: spec.weight.as_ref().and_then(|name| file.position(name).ok()),
            group: group_column(spec).and_then(|name| file.position(name).ok()),
            id: None,
            split: None,
            time: None,
            trained,
        };
        let used: Vec<usize> = requests.all().map(|(position, _)| position).collect();
        let survey = survey(&file, spec, &used, memory)?;
        let mut sample = Self::read(file, survey, &requests, spec, path)?;
        sample.complete_summary();
        Ok(sample)
    }

    fn read(
        file: TableFile,
        survey: Survey,
        requests: &Requests,
        spec: &DatasetSpec,
        path: &Path,
    ) -> Result<Self> {
        let plans: Vec<Plan> = survey.plan(&file, &spec.read, requests.all(), &requests.trained)?;
        let described = &plans[..plans.len() - usize::from(requests.time.is_some())];
        let summary = survey.summary(&file, path.display().to_string(), described);
        let table = survey.into_table(&file, &plans)?;
        if requests.trained.is_empty() {
            plans.iter().zip(&table.columns).try_for_each(|(p, c)| spellings::check_na(p, c))?;
        }
        let mut columns = table.columns.into_iter();
        let sample = Self {
            file,
            features: columns.by_ref().take(requests.features.len()).collect(),
            targets: columns.by_ref().take(requests.targets.len()).collect(),
            weight: requests.weight.and_then(|_| columns.next()),
            group: requests.group.and_then(|_| columns.next()),
            id: requests.id.and_then(|_| columns.next()),
            split: requests.split.and_then(|_| columns.next()),
            time: columns.next(),
            lines: table.lines,
            summary,
        };
        sums::check(&sample)?;
        sample.check_values(&plans)?;
        Ok(sample)
    }

    /// Adds what only the values tell: the number of levels, and the span of dates.
    fn complete_summary(&mut self) {
        let others = [&self.weight, &self.group, &self.id, &self.split].into_iter().flatten();
        let columns = self.features.iter().chain(&self.targets).chain(others);
        for (summary, column) in self.summary.columns.iter_mut().zip(columns) {
            let values = || column.values.iter().copied().filter(|value| !value.is_nan());
            let remark = match column.kind {
                ColumnType::Category => Some(count(column.levels.len(), "level")),
                ColumnType::Date => (values().reduce(f64::min).zip(values().reduce(f64::max)))
                    .map(|(from, to)| format!("{} to {}", format_date(from), format_date(to))),
                ColumnType::Number | ColumnType::Boolean => None,
            };
            summary.kind = column.kind;
            summary.detail =
                summary.detail.take().into_iter().chain(remark).reduce(|a, b| a + ", " + &b);
        }
    }

    /// The numbers that the sample holds in memory.
    pub fn numbers(&self) -> usize {
        self.lines.len() * (self.summary.columns.len() + 1)
    }
}

impl Requests {
    fn all(&self) -> impl Iterator<Item = Request> {
        let weight = self.weight.map(|at| (at, Some(ColumnType::Number)));
        let labels = [self.group, self.id, self.split].into_iter().flatten();
        self.features
            .iter()
            .chain(&self.targets)
            .copied()
            .chain(weight)
            .chain(labels.map(|at| (at, Some(ColumnType::Category))))
            .chain(self.time)
    }
}

fn open(path: &Path, sought: &[&str], spec: &DatasetSpec, key: &'static str) -> Result<TableFile> {
    TableFile::open(path, sought, spec.read.sheet.as_deref())
        .map_err(|error| if path.is_file() { error } else { error.for_key(key) })
}

/// Refuses a `sheet` that would have no effect.
fn check_sheet(spec: &DatasetSpec, base: &Path, data: &TableFile) -> Result<()> {
    let may_serve_test =
        || matches!(&spec.test, TestSet::File(path) if !file::is_text(&base.join(path)));
    if spec.read.sheet.is_none() || data.sheet.is_some() || may_serve_test() {
        return Ok(());
    }
    Err(DataError::new("this is a text file, which has no sheets", "Remove `sheet`")
        .for_key("sheet"))
}

fn survey(file: &TableFile, spec: &DatasetSpec, columns: &[usize], memory: u64) -> Result<Survey> {
    let survey = Survey::run(file, &spec.read, Some(Retained { columns, memory }))?;
    if survey.rows == 0 {
        let error = DataError::new(
            "there are no rows below the header",
            "Save the file again, with its rows",
        );
        return Err(error.on_line(file.layout.line));
    }
    Ok(survey)
}
