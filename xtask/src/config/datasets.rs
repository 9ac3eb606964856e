//! `[datasets.NAME]`.

use anyhow::anyhow;
use ridgebook_data::{
    BelowLimit, CellList, ColumnType, DatasetSpec, DateOrder, DecimalMark, FeatureChoice, Grouping,
    Missing, TestSet,
};
use toml::de::DeTable;

use super::Settings;
use super::entry::{Checked, Entry, entries};
use super::source::{Place, Problems};

pub const KEYS: &[&str] = &[
    "path",
    "target",
    "test",
    "test_fraction",
    "test_last",
    "split",
    "time",
    "features",
    "ignore",
    "types",
    "labels",
    "weight",
    "group",
    "id",
    "missing",
    "na",
    "keep",
    "below_limit",
    "decimal",
    "date_order",
    "sheet",
];

#[derive(Debug, Clone)]
pub struct DatasetConfig {
    pub spec: DatasetSpec,
    pub settings: Settings,
    pub place: Place,
}

impl DatasetConfig {
    /// The name that stands for all columns in the tables of `na` and `keep`.
    pub const EVERY_COLUMN: &str = "*";

    pub(super) fn read(table: &Entry, problems: &mut Problems) -> Option<Self> {
        let fields = table.fields(KEYS, problems)?;
        problems.keep(fields.require("path", "the data file, such as `path = \"data.csv\"`"));
        problems.keep(fields.require("target", "the column to predict, such as `target = \"y\"`"));
        fields.at_most_one(&["test", "test_fraction", "test_last", "split"], problems);
        fields.at_most_one(&["features", "ignore"], problems);
        if fields.place.has("time") && !fields.place.has("test_last") {
            problems.add(fields.place.of("time"), "`time` has no effect without `test_last`");
        }
        let mut spec = DatasetSpec::new("", Vec::<String>::new());
        let mut settings = Settings::new();
        for entry in &fields.entries {
            let before = spec.clone();
            problems.keep(set(&mut spec, entry));
            if spec != before {
                settings.insert(entry.key.to_owned(), entry.canonical());
            }
        }
        Some(Self { spec, settings, place: fields.place })
    }

    /// What the keys of a data set, written as lines of the config, ask for.
    pub fn spec_of(lines: &str) -> anyhow::Result<DatasetSpec> {
        let mut spec = DatasetSpec::new("", Vec::<String>::new());
        for entry in entries(DeTable::parse(lines)?.get_ref()) {
            set(&mut spec, &entry).map_err(|problem| anyhow!(problem.message))?;
        }
        Ok(spec)
    }

    /// The files that are read, as the config names them, each with its key.
    pub fn files(&self) -> impl Iterator<Item = (&'static str, &std::path::Path)> {
        let test = match &self.spec.test {
            TestSet::File(path) => Some(("test", path.as_path())),
            _ => None,
        };
        [("path", self.spec.path.as_path())].into_iter().chain(test)
    }
}

fn set(spec: &mut DatasetSpec, entry: &Entry) -> Checked<()> {
    let text = |entry: &Entry| entry.text().map(str::to_owned);
    let share =
        || entry.number("a share between 0 and 1, such as 0.2", |share| 0.0 < share && share < 1.0);
    match entry.key {
        "path" => spec.path = entry.text()?.into(),
        "target" => spec.targets = entry.some(usize::MAX, text)?,
        "test" => spec.test = TestSet::File(entry.text()?.into()),
        "test_fraction" => spec.test = TestSet::Fraction(share()?),
        "test_last" => spec.test = TestSet::Last(share()?),
        "split" => spec.test = TestSet::Column(text(entry)?),
        "time" => spec.time = Some(text(entry)?),
        "features" => spec.features = FeatureChoice::Only(entry.some(usize::MAX, text)?),
        "ignore" => spec.features = FeatureChoice::Ignore(entry.texts()?),
        "types" => spec.types = entry.by_column(column_type)?,
        "labels" => spec.labels = entry.by_column(text)?,
        "weight" => spec.weight = Some(text(entry)?),
        "group" if entry.value.as_bool() == Some(false) => spec.group = Grouping::Off,
        "group" => {
            let column = text(entry).map_err(|_| entry.expected("a column's name, or false"))?;
            spec.group = Grouping::Column(column);
        }
        "id" => spec.id = Some(text(entry)?),
        "missing" => {
            let ways =
                [("impute", Missing::Impute), ("drop", Missing::Drop), ("error", Missing::Error)];
            spec.missing = entry.choice(&ways)?;
        }
        "na" => spec.read.na = cell_list(entry)?,
        "keep" => spec.read.keep = cell_list(entry)?,
        "below_limit" => {
            spec.read.below_limit = Some(entry.choice(&[
                ("half", BelowLimit::Half),
                ("limit", BelowLimit::Limit),
                ("zero", BelowLimit::Zero),
            ])?);
        }
        "decimal" => {
            let marks = [(".", DecimalMark::Point), (",", DecimalMark::Comma)];
            spec.read.decimal = Some(entry.choice(&marks)?);
        }
        "date_order" => {
            spec.read.date_order = Some(entry.choice(&[
                ("dmy", DateOrder::DayFirst),
                ("mdy", DateOrder::MonthFirst),
                ("ymd", DateOrder::YearFirst),
            ])?);
        }
        "sheet" => spec.read.sheet = Some(text(entry)?),
        other => unreachable!("`{other}` is not in KEYS"),
    }
    Ok(())
}

/// A list of cells, or a table of such lists by column.
fn cell_list(entry: &Entry) -> Checked<CellList> {
    let cells = |entry: &Entry| entry.items().iter().map(Entry::cell).collect::<Checked<_>>();
    if entry.value.as_table().is_none() {
        return cells(entry).map(CellList::from);
    }
    let mut by_column = entry.by_column(cells)?;
    let everywhere = by_column.remove(DatasetConfig::EVERY_COLUMN).unwrap_or_default();
    Ok(CellList { everywhere, by_column })
}

fn column_type(entry: &Entry) -> Checked<ColumnType> {
    Entry { key: "type", ..entry.clone() }.choice(&[
        ("number", ColumnType::Number),
        ("category", ColumnType::Category),
        ("date", ColumnType::Date),
        ("boolean", ColumnType::Boolean),
    ])
}
