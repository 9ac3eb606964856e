//! Writes marks as SVG. Text stays text, so it can be searched and edited.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Html, html};

use super::{Align, Colour, Drawing, Mark, Marker, Shading, Text, Xy};

/// The fonts after the first are no wider than it, so labels that fit there fit everywhere.
const FONTS: &str = "'DejaVu Sans', Helvetica, Arial, sans-serif";

/// A drawing as one `<svg>` element. Each frame is a group of class `frame`, and only the one
/// with the index `shown` is displayed.
pub(crate) fn element(drawing: &Drawing, title: &str, shown: usize) -> Html {
    let (width, height) = (drawing.width.ceil(), drawing.height.ceil());
    html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
            viewBox={ "0 0 " (width) " " (height) } role="img" font-family=(FONTS)
            stroke-linecap="round" stroke-linejoin="round" {
            title { (Text::new(title, 0.0).content) }
            rect width=(width) height=(height) fill="#fff" {}
            (layer(&drawing.back, 2))
            @for (index, frame) in drawing.frames.iter().enumerate() {
                g.frame display=[(index != shown).then_some("none")] { (layer(frame, 1)) }
            }
            (layer(&drawing.front, 2))
        }
    }
}

/// A `data:` URL that holds these bytes.
pub(crate) fn data_url(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}

/// Shaded planes are embedded as images, with `zoom` pixels to the unit.
fn layer(marks: &[Mark], zoom: u32) -> Html {
    let alike = |a: &Mark, b: &Mark| match (a, b) {
        (Mark::Marker(_, a), Mark::Marker(_, b)) => {
            (a.rim, a.fill.opacity) == (b.rim, b.fill.opacity)
        }
        _ => false,
    };
    html! {
        @for run in marks.chunk_by(alike) {
            @if let Mark::Marker(_, Marker { rim, fill, .. }) = &run[0] {
                g fill-opacity=[opacity(*fill)] stroke=[rim.map(|(colour, _)| code(colour))]
                    stroke-width=[rim.map(|(_, width)| width)] {
                    @for each in run { (mark(each, zoom)) }
                }
            } @else {
                @for each in run { (mark(each, zoom)) }
            }
        }
    }
}

/// A marker takes its rim and its opacity from the group around it.
fn mark(mark: &Mark, zoom: u32) -> Html {
    match mark {
        Mark::Line { points, width, colour } => html! {
            polyline points=(list(points)) fill="none" stroke=(code(*colour))
                stroke-opacity=[opacity(*colour)] stroke-width=(width) {}
        },
        Mark::Polygon { points, colour } => polygon(points, *colour),
        Mark::Box { rect, colour } => html! {
            rect x=(round(rect.left)) y=(round(rect.top)) width=(round(rect.width().max(0.5)))
                height=(round(rect.height().max(0.5))) fill=(code(*colour))
                fill-opacity=[opacity(*colour)] {}
        },
        Mark::Marker((x, y), Marker { shape, radius, fill, .. }) => match shape.corners() {
            [] => html! {
                circle cx=(round(*x)) cy=(round(*y)) r=(round(*radius)) fill=(code(*fill)) {}
            },
            corners => {
                let place = |(dx, dy): &Xy| (x + dx * radius, y + dy * radius);
                polygon(&corners.iter().map(place).collect::<Vec<_>>(), fill.translucent(1.0))
            }
        },
        Mark::Text(at, text) => label(*at, text),
        Mark::Shading(shading) => {
            let area = shading.grid.area;
            let image = indexed_png(shading, zoom).expect("an image of its own size encodes");
            html! {
                image x=(area.left) y=(area.top) width=(area.width()) height=(area.height())
                    href=(data_url("image/png", &image)) {}
            }
        }
    }
}

fn polygon(points: &[Xy], colour: Colour) -> Html {
    html! { polygon points=(list(points)) fill=(code(colour)) fill-opacity=[opacity(colour)] {} }
}

fn label((x, y): Xy, text: &Text) -> Html {
    let anchor = match text.align {
        Align::Start => None,
        Align::Middle => Some("middle"),
        Align::End => Some("end"),
    };
    let turn = text.upright.then(|| format!("rotate(-90 {} {})", round(x), round(y)));
    html! {
        text x=(round(x)) y=(round(y + text.drop())) font-size=(text.size)
            font-weight=[text.bold.then_some("bold")] fill=(code(text.colour))
            text-anchor=[anchor] transform=[turn] { (text.content) }
    }
}

fn indexed_png(shading: &Shading, zoom: u32) -> Result<Vec<u8>, png::EncodingError> {
    let (width, height) = shading.size(zoom);
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(shading.colours.iter().flat_map(|colour| colour.rgb).collect::<Vec<_>>());
    encoder.set_deflate_compression(png::DeflateCompression::Level(2));
    encoder.set_filter(png::Filter::NoFilter);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&shading.pixels(zoom))?;
    writer.finish()?;
    Ok(bytes)
}

fn round(length: f64) -> f64 {
    (length * 10.0).round() / 10.0
}

fn list(points: &[Xy]) -> String {
    let pairs: Vec<_> = points.iter().map(|&(x, y)| format!("{},{}", round(x), round(y))).collect();
    pairs.join(" ")
}

fn code(colour: Colour) -> String {
    let [red, green, blue] = colour.rgb;
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn opacity(colour: Colour) -> Option<f64> {
    (colour.opacity < 1.0).then_some(colour.opacity)
}
