//! Every key of the config: its section, the kinds of stage that it suits, and how it is read.

use ridgebook_data::{DatasetSpec, FeatureChoice, TestSet};
use ridgebook_experiments::Kernel;
use ridgebook_experiments::settings::{Lambda, Select, SolverChoice, Stage, Transform};
use ridgebook_experiments::stages::Kind;

use super::edit::{self, Edit};
use super::entry::{Checked, Entry, Fields};
use super::values::{BELOW_LIMIT, LOSSES, MARKS, MISSING, ORDERS, RULES, SOLVERS};
use super::{Options, limits, targets, values};

/// Keys apply in this order whatever the order written, so `folds` finds `select` in place.
#[rustfmt::skip]
pub const KEYS: &[Key] = &[
    key("title", Section::Top),
    option("seed", |options, e| e.whole(0..=u64::MAX).map(|seed| options.seed = seed)),
    option("figures", |options, e| e.flag().map(|on| options.figures = on)).unrecorded(),
    option("diagnostics", |options, e| e.flag().map(|on| options.diagnostics = on)),
    option("memory", |options, e| values::memory(e).map(|bytes| options.memory = bytes)),
    key("datasets", Section::Top),
    key("stages", Section::Top),
    key("claims", Section::Top),
    key("prose", Section::Top),

    data("path", |spec, e| e.text().map(|path| spec.path = path.into())).unrecorded(),
    data("target", |spec, e| values::columns(e).map(|names| spec.targets = names)),
    data("test", |spec, e| e.text().map(|path| spec.test = TestSet::File(path.into()))).unrecorded(),
    data("test_fraction", |spec, e| values::share(e).map(|share| spec.test = TestSet::Fraction(share))),
    data("test_last", |spec, e| values::share(e).map(|share| spec.test = TestSet::Last(share))),
    data("split", |spec, e| e.string().map(|name| spec.test = TestSet::Column(name))),
    data("cv", |spec, e| values::cross_validation(e).map(|folds| spec.test = folds)),
    data("time", |spec, e| e.string().map(|name| spec.time = Some(name))),
    data("features", |spec, e| values::columns(e).map(|names| spec.features = FeatureChoice::Only(names))),
    data("ignore", |spec, e| e.texts().map(|names| spec.features = FeatureChoice::Ignore(names))),
    data("types", |spec, e| e.by_column(values::column_type).map(|types| spec.types = types)),
    data("labels", |spec, e| e.by_column(Entry::string).map(|labels| spec.labels = labels)).unrecorded(),
    data("weight", |spec, e| e.string().map(|name| spec.weight = Some(name))),
    data("group", |spec, e| values::grouping(e).map(|group| spec.group = group)),
    data("id", |spec, e| e.string().map(|name| spec.id = Some(name))),
    data("missing", |spec, e| e.choice(MISSING).map(|way| spec.missing = way)),
    data("bounds", |spec, e| targets::bounds(e).map(|bounds| spec.bounds = bounds)),
    data("positive", |spec, e| e.cell().map(|class| spec.positive = Some(class))),
    data("na", |spec, e| values::cell_list(e).map(|cells| spec.read.na = cells)).unrecorded(),
    data("keep", |spec, e| values::cell_list(e).map(|cells| spec.read.keep = cells)),
    data("below_limit", |spec, e| e.choice(BELOW_LIMIT).map(|way| spec.read.below_limit = Some(way))),
    data("decimal", |spec, e| e.choice(MARKS).map(|mark| spec.read.decimal = Some(mark))).unrecorded(),
    data("date_order", |spec, e| e.choice(ORDERS).map(|order| spec.read.date_order = Some(order))).unrecorded(),
    data("sheet", |spec, e| e.string().map(|name| spec.read.sheet = Some(name))).unrecorded(),

    key("kind", Section::Stage),
    key("dataset", Section::Stage),
    key("model", Section::Stage),
    key("stages", Section::Stage),
    key("run", Section::Stage),
    key("inputs", Section::Stage),
    key("outputs", Section::Stage),
    key("numbers", Section::Stage),
    key("predictions", Section::Stage),
    key("threads", Section::Stage),
    key("memory", Section::Stage),
    key("kernel", Section::Stage).only(has_kernel),
    stage("sigma", |e| Ok(Edit::new(values::sigma(e)?, edit::sigma)))
        .only(has_kernel)
        .needs("a kernel with a bandwidth", |stage| stage.kernel != Kernel::Linear),
    stage("gamma", |e| Ok(Edit::new(values::sigma(e)?, edit::gamma)))
        .only(has_kernel)
        .needs(
            "the gaussian, laplacian or polynomial kernel; the Matérn kernels take `sigma`",
            |stage| stage.kernel.sigma_from_gamma(1.0).is_some(),
        ),
    stage("offset", |e| Ok(Edit::new(e.non_negative()?, edit::offset)))
        .only(has_kernel)
        .needs("`kernel = \"polynomial\"`", is_polynomial),
    stage("degree", |e| Ok(Edit::new(e.whole(1..=limits::DEGREE)?, edit::degree)))
        .only(has_kernel)
        .needs("`kernel = \"polynomial\"`", is_polynomial),
    stage("lambda", |e| Ok(Edit::new(values::lambda(e)?, edit::lambda))).only(has_path),
    stage("norm_bound", |e| Ok(Edit::new(Lambda::NormBound(e.positive()?), edit::lambda)))
        .only(|kind| kind == Kind::Ridge),
    stage("loss", |e| Ok(Edit::new(e.choice(LOSSES)?, |stage, loss| stage.loss = loss)))
        .only(has_path),
    stage("intercept", |e| Ok(Edit::new(e.flag()?, |stage, on| stage.intercept = on)))
        .only(has_path),
    stage("standardize", |e| Ok(Edit::new(e.flag()?, edit::standardize))).only(has_path),
    stage("select", |e| Ok(Edit::new(e.choice(RULES)?, |stage, rule| stage.select = rule)))
        .only(has_path),
    stage("folds", |e| Ok(Edit::new(e.whole(2..=limits::FOLDS)?, edit::folds)))
        .only(has_path)
        .needs("`select = \"kfold\"`", |stage| matches!(stage.select, Select::Kfold { .. })),
    stage("solver", |e| Ok(Edit::new(e.choice(SOLVERS)?, |stage, way| stage.solver = way)))
        .only(has_kernel),
    stage("centers", |e| Ok(Edit::new(e.whole(1..=limits::CENTERS)?, |stage, n| stage.centers = n)))
        .only(has_kernel)
        .needs("`solver = \"nystrom\"` or `\"auto\"`", |stage| stage.solver != SolverChoice::Exact),
    stage("threshold", |e| Ok(Edit::new(targets::threshold(e)?, |stage, at| stage.threshold = Some(at))))
        .only(|kind| matches!(kind, Kind::Fit | Kind::Ridge | Kind::Sweep)),
    stage("transform", |e| Ok(Edit::new(e.choice(TRANSFORMS)?, |stage, transform| stage.transform = transform)))
        .only(|kind| kind == Kind::Fit),
    stage("query", |e| Ok(Edit::new(values::query(e)?, |stage, at| stage.query = Some(at))))
        .only(|kind| kind == Kind::Vote),
    stage("query_from", |e| Ok(Edit::new(values::query(e)?, |stage, at| stage.query_from = Some(at))))
        .only(|kind| kind == Kind::Vote),
    stage("interactions", |e| Ok(Edit::new(values::pairs(e)?, |stage, all| stage.interactions = all)))
        .only(|kind| matches!(kind, Kind::Fit | Kind::Ridge | Kind::Sweep))
        .unrecorded(),

    key("from", Section::Range),
    key("to", Section::Range),
    key("steps", Section::Range),

    key("folds", Section::Cv),
    key("repeats", Section::Cv),

    key("source", Section::Claims),
    key("data", Section::Claims),
    key("published", Section::Claims),
    key("differs", Section::Claims),

    key("files", Section::Prose),
    key("data", Section::Prose),
    key("gallery", Section::Prose),
    key("figures", Section::Prose),
];

/// Whether snapshots note a setting, which may be prefixed with its stage's or data set's name.
pub fn is_recorded(setting: &str) -> bool {
    KEYS.iter().all(|key| key.recorded || setting.rsplit('.').next() != Some(key.name))
}

/// Whether a setting, which may be prefixed likewise, changes no prediction.
pub fn is_cosmetic(setting: &str) -> bool {
    matches!(setting.rsplit('.').next(), Some("figures" | "interactions" | "labels"))
}

pub fn has_kernel(kind: Kind) -> bool {
    has_path(kind) && kind != Kind::Ridge
}

const TRANSFORMS: &[(&str, Transform)] =
    &[("auto", Transform::Auto), ("none", Transform::None), ("log", Transform::Log)];

/// Whether the config says how the fit is made. `fit` settles all of that itself.
fn has_path(kind: Kind) -> bool {
    kind != Kind::Fit
}

fn is_polynomial(stage: &Stage) -> bool {
    matches!(stage.kernel, Kernel::Polynomial { .. })
}

#[derive(Clone, Copy)]
pub struct Key {
    pub name: &'static str,
    pub section: Section,
    pub read: Read,
    /// Whether a stage of this kind takes it.
    pub suits: fn(Kind) -> bool,
    /// Whether it has an effect beside the stage's other settings, and in words when it does.
    pub has_effect: fn(&Stage) -> bool,
    pub needs: &'static str,
    /// Whether snapshots note it. They leave out where the data is, and how it is read or drawn.
    pub recorded: bool,
}

#[derive(Clone, Copy)]
pub enum Read {
    /// It shapes the study, so the code that reads its section asks for it by name.
    ByName,
    Option(fn(&mut Options, &Entry) -> Checked<()>),
    Dataset(fn(&mut DatasetSpec, &Entry) -> Checked<()>),
    Stage(fn(&Entry) -> Checked<Edit>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Top,
    Dataset,
    Stage,
    Range,
    Cv,
    Claims,
    Prose,
}

const fn key(name: &'static str, section: Section) -> Key {
    Key {
        name,
        section,
        read: Read::ByName,
        suits: |_| true,
        has_effect: |_| true,
        needs: "",
        recorded: true,
    }
}

const fn option(name: &'static str, set: fn(&mut Options, &Entry) -> Checked<()>) -> Key {
    Key { read: Read::Option(set), ..key(name, Section::Top) }
}

const fn data(name: &'static str, set: fn(&mut DatasetSpec, &Entry) -> Checked<()>) -> Key {
    Key { read: Read::Dataset(set), ..key(name, Section::Dataset) }
}

const fn stage(name: &'static str, read: fn(&Entry) -> Checked<Edit>) -> Key {
    Key { read: Read::Stage(read), ..key(name, Section::Stage) }
}

impl Key {
    const fn unrecorded(self) -> Self {
        Self { recorded: false, ..self }
    }

    const fn only(self, suits: fn(Kind) -> bool) -> Self {
        Self { suits, ..self }
    }

    const fn needs(self, needs: &'static str, has_effect: fn(&Stage) -> bool) -> Self {
        Self { has_effect, needs, ..self }
    }
}

impl Section {
    pub fn keys(self) -> impl Iterator<Item = &'static Key> {
        KEYS.iter().filter(move |key| key.section == self)
    }

    pub fn names(self) -> Vec<&'static str> {
        self.keys().map(|key| key.name).collect()
    }

    /// Each key that is written among `fields`, in the order of [`KEYS`].
    pub fn written<'a>(
        self,
        fields: &'a Fields<'a>,
    ) -> impl Iterator<Item = (&'static Key, &'a Entry<'a>)> {
        self.keys().filter_map(|key| Some((key, fields.get(key.name)?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_key_stands_once_in_its_section_and_is_in_the_manual() {
        let manual = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/config.md");
        let manual = std::fs::read_to_string(manual).unwrap();
        for Key { name, section, .. } in KEYS {
            assert_eq!(section.keys().filter(|key| key.name == *name).count(), 1, "{name}");
            let spellings = [format!("`{name}`"), format!("{name} = "), format!("[{name}")];
            assert!(spellings.iter().any(|spelt| manual.contains(spelt)), "{name}");
        }
    }
}
