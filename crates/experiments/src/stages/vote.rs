//! One prediction as the signed sum of the training rows' votes.

use ndarray::{Array2, Axis};
use ridgebook_data::{Feature, OutputColumn};
use serde::Serialize;

use crate::canvas::{Canvas, FRAMES, Framing};
use crate::error::StageError;
use crate::explanation::{ByFeature, Influence, cell};
use crate::findings::{Chosen, Findings, StageReport};
use crate::fitted::Fitted;
use crate::numbers::{Datum, Measure, Real};
use crate::predictions::class_of;
use crate::remarks;
use crate::settings::Query;
use crate::view::{Field, Point, View};

/// The votes on one query. With three or more classes, they are those for the winning class.
#[derive(Debug, Clone, Serialize)]
pub struct Vote {
    /// `intercept` + the strongest votes + `other_votes`.
    pub query_score: Real,
    pub query_class: Option<String>,
    /// A value for each feature.
    pub query: Vec<Datum>,
    pub intercept: Real,
    pub other_votes: Real,
    pub selected: Chosen,
    /// Absent from the frames, and where the features are too many.
    pub explanation: Option<ByFeature>,
    /// At most 10, the largest weight in size first.
    pub influential: Vec<Influence>,
    /// At most 14, the largest in size first.
    pub strongest: Vec<Voter>,
    /// The query's place in the picture's view: across, and up.
    #[serde(skip)]
    pub place: (f64, f64),
    #[serde(skip)]
    pub picture: Option<VotePicture>,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Voter {
    /// Counted from 1 among the training rows.
    pub row: usize,
    /// αᵢ k(xᵢ, q).
    pub vote: Real,
    #[serde(skip)]
    pub point: Point,
}

#[derive(Debug, Clone)]
pub struct VotePicture {
    /// Its axes cover the query's whole way.
    pub view: View,
    pub field: Field,
    /// The way from `query_from` to the query, in 30 to 60 steps; empty for a still figure.
    pub frames: Vec<Vote>,
}

const STRONGEST: usize = 14;

impl Vote {
    /// The vote on an encoded row, without a picture.
    fn on(
        fitted: &Fitted,
        alpha: &Array2<f64>,
        query: &[f64],
        canvas: Option<&Canvas>,
    ) -> Result<Self, StageError> {
        let (train, predictor, precision) =
            (&fitted.data.train, fitted.predictor(), fitted.precision());
        let values = predictor
            .kernel()
            .matrix(ndarray::aview1(query).insert_axis(Axis(0)), train.x.view())?;
        let scores =
            values.row(0).dot(alpha) + ndarray::aview1(&predictor.intercepts()[..alpha.ncols()]);
        if !scores.iter().all(|score| score.is_finite()) {
            return Err(StageError::at(
                "query",
                "the query is so far from the data that its score overflows; check its units",
            ));
        }
        let class = train.classes.as_ref().map(|_| class_of(scores.view()));
        let layer = class.filter(|_| alpha.ncols() > 1).unwrap_or(0);
        let votes = &values.row(0) * &alpha.column(layer);

        let voter = |row: usize| {
            let unplaced = || Point {
                line: train.lines[row],
                across: 0.0,
                up: 0.0,
                observed: train.observed(row),
            };
            let point = canvas.map_or_else(unplaced, |canvas| canvas.point(row));
            Voter { row: row + 1, vote: precision.linear(votes[row]), point }
        };
        let strongest: Vec<Voter> = precision
            .largest(STRONGEST, votes.iter().map(|vote| vote.abs()))
            .into_iter()
            .map(voter)
            .collect();
        let (score, intercept) = (scores[layer], predictor.intercepts()[layer]);
        let rest = score - intercept - strongest.iter().map(|voter| voter.vote.value).sum::<f64>();
        Ok(Self {
            query_score: precision.linear(score),
            query_class: class.zip(fitted.classes()).map(|(class, names)| names[class].clone()),
            query: fitted.data.encoder.features.iter().map(|one| cell(one, query)).collect(),
            intercept: precision.linear(intercept),
            other_votes: precision.linear(rest),
            selected: Chosen::of(fitted),
            explanation: None,
            influential: Vec::new(),
            strongest,
            place: canvas.map_or((0.0, 0.0), |canvas| canvas.place(query)),
            picture: None,
        })
    }
}

impl StageReport for Vote {
    fn new(fitted: &Fitted, findings: &mut Findings) -> Result<Self, StageError> {
        let (encoder, stage) = (&fitted.data.encoder, fitted.stage);
        let query = stage
            .query
            .as_ref()
            .map_or_else(|| Ok(encoder.typical_row()), |query| encode(fitted, "query", query))?;
        let from =
            stage.query_from.as_ref().map(|from| encode(fitted, "query_from", from)).transpose()?;
        let alpha = fitted.factorization().alpha(&fitted.choices(&[fitted.selected().lambda]))?;
        let ends: Vec<&[f64]> = from.iter().chain([&query]).map(Vec::as_slice).collect();
        let canvas =
            Canvas::new(&fitted.trained, Framing { queries: &ends, ..Framing::default() })?;
        let vote = Self::on(fitted, &alpha, &query, canvas.as_ref())?;

        let columns = vec![
            OutputColumn::numbers(
                "line",
                vote.strongest.iter().map(|voter| voter.point.line as f64),
            ),
            OutputColumn::numbers("vote", vote.strongest.iter().map(|voter| voter.vote.value)),
        ];
        findings.table("votes.csv", vote.strongest.len(), columns)?;
        findings.headline("score at the query", &["query_score"]);
        findings.notes.extend(remarks::on_other_targets(fitted));
        if stage.query.is_none() {
            let note = "No `query` is given, so this is the row with each feature at its mean or its commonest level.";
            findings.notes.push(note.to_owned());
        }
        if encoder.extrapolated(&query) {
            findings.notes.push("The query lies outside the training range.".to_owned());
        }
        let explanation = ByFeature::new(fitted, &query)?;
        if explanation.is_none() {
            let note =
                "With so many features, only `predict --explain` splits a prediction among them.";
            findings.notes.push(note.to_owned());
        }
        let influential = Influence::largest(fitted, &query, findings)?;
        let picture = |canvas: Canvas| -> Result<_, StageError> {
            let way = from.iter().flat_map(|from| {
                (0..FRAMES).map(|frame| between(&encoder.features, from, &query, frame))
            });
            let frames = way
                .map(|at| Self::on(fitted, &alpha, &at, Some(&canvas)))
                .collect::<Result<_, _>>()?;
            Ok(VotePicture { field: canvas.selected_field(fitted)?, view: canvas.view, frames })
        };
        Ok(Self { picture: canvas.map(picture).transpose()?, explanation, influential, ..vote })
    }
}

fn encode(fitted: &Fitted, key: &'static str, query: &Query) -> Result<Vec<f64>, StageError> {
    let encoder = &fitted.data.encoder;
    let names = || encoder.features.iter().map(|feature| feature.name.as_str());
    let encoded = match query {
        Query::ByColumn(cells) => encoder.encode_query(cells),
        Query::InOrder(cells) if cells.len() == names().len() => {
            encoder.encode_query(names().zip(cells))
        }
        Query::InOrder(cells) => {
            let (given, names) = (cells.len(), names().collect::<Vec<_>>().join(", "));
            let fix = "give one for each, or a table by column";
            return Err(StageError::at(
                key,
                format!("`{key}` has {given} values, and the features are {names}; {fix}"),
            ));
        }
    };
    encoded.map_err(|error| StageError::at(key, error))
}

/// A frame's place on the way. Numbers slide, and levels change halfway.
fn between(features: &[Feature], from: &[f64], to: &[f64], frame: usize) -> Vec<f64> {
    let share = frame as f64 / (FRAMES - 1) as f64;
    let mut row = to.to_vec();
    for feature in features {
        let share = if feature.levels().is_some() { share.round() } else { share };
        feature.set(&mut row, feature.get(from) * (1.0 - share) + feature.get(to) * share);
    }
    row
}
