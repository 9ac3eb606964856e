//! A step of the user's own: its command, its scores and the images that it made.

use ridgebook_experiments::command::Scored;

use crate::diagnostics::measures;
use crate::draft::Draft;
use crate::format::{capitalised, estimate};
use crate::section::{Block, Caption, TextTable};

const SHOWN_TARGETS: usize = 4;

/// What the report tells of a `command` stage.
pub struct OwnStep<'a> {
    pub command: &'a str,
    /// As the config names them.
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    pub scored: Option<&'a Scored>,
    /// Each one's name in the stage's folder, and the path at which the command wrote it.
    pub images: Vec<(String, String)>,
    pub notes: &'a [String],
}

/// The media type of an image that a browser shows, by the ending of its name.
pub fn image_type(file: &str) -> Option<&'static str> {
    Some(match file.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "svg" => "image/svg+xml",
        "webp" => "image/webp",
        _ => return None,
    })
}

pub(crate) fn write(draft: &mut Draft, step: &OwnStep) {
    draft.open("A command of the study's own", String::new());
    draft.section.notes = step.notes.to_vec();
    draft.add(Block::Code(step.command.to_owned()));
    for target in step.scored.iter().flat_map(|scored| &scored.targets.0).take(SHOWN_TARGETS) {
        let scores = measures(&target.evaluation.model).into_iter();
        let rows: Vec<_> =
            scores.filter_map(|(name, own)| Some(vec![name.to_owned(), estimate(own?)])).collect();
        let caption = Caption::new(
            format!("{} scores of {}", capitalised(target.evaluation.on.label()), target.name),
            "The command's predictions for the held-out rows. Each score stands with its standard error.",
        );
        draft.table(TextTable::new(caption, ["Score", "Value"], rows.into_iter()));
    }
    for (file, path) in &step.images {
        draft.add(Block::Image { file: file.clone(), caption: Caption::new(path, "") });
    }
    let files = [("input", &step.inputs), ("output", &step.outputs)].into_iter().flat_map(
        |(role, paths)| paths.iter().map(move |path| vec![path.clone(), role.to_owned()]),
    );
    let rows: Vec<_> = files.collect();
    if !rows.is_empty() {
        let caption = Caption::new("Its files", "It runs again when one of them changes.");
        let table = TextTable::new(caption, ["File", "Role"], rows.into_iter());
        draft.folded("What it reads and writes", |draft| {
            draft.table(TextTable { word_columns: 2, ..table });
        });
    }
}
