//! Figures and tables, as HTML.

use maud::{Html, html};

use super::controls::{play_button, screen, slider};
use crate::canvas::svg::data_url;
use crate::format::counted;
use crate::section::{Block, Caption, TextTable};
use crate::{Figure, image_type};

pub(super) fn block(block: &Block, anchor: &str, figures: &[Figure]) -> Html {
    match block {
        Block::Heading(text) => html! { h3 { (text) } },
        Block::Text(text) => paragraphs(text),
        Block::Figure { file, size, caption: words } => {
            let find = |file: &str| figures.iter().find(|figure| figure.file == file);
            let gif = file.ends_with(".gif").then(|| find(file)).flatten();
            html! {
                @if let Some(still) = find(&file.replace(".gif", ".svg")) {
                    // Base64 holds nothing to escape, and there are megabytes of it.
                    @let image = html! {
                        img src=(Html::from_already_escaped(data_url("image/svg+xml", &still.bytes)))
                            alt=(words.title) width=(size.0) height=(size.1);
                    };
                    figure.picture.animation[gif.is_some()] data-file=(file) {
                        div.scroll tabindex="0" role="group" aria-label=(words.title) {
                            @if let Some(gif) = gif { (screen(&image, &gif.bytes, *size)) } @else { (image) }
                        }
                        @if gif.is_some() { (play_button()) }
                        (caption(words))
                    }
                }
            }
        }
        Block::Image { file, caption: words } => html! {
            @let found = figures.iter().find(|figure| figure.file == *file);
            @if let Some((image, media_type)) = found.zip(image_type(file)) {
                figure.picture.own data-file=(file) {
                    img src=(Html::from_already_escaped(data_url(media_type, &image.bytes))) alt=(words.title);
                    (caption(words))
                }
            }
        },
        Block::Code(text) => html! { pre { (text) } },
        Block::Table(table) => html! {
            figure.table { (caption(&table.caption)) (grid(table, &table.caption.title)) }
        },
        Block::Slider(content) => slider(content, &format!("{anchor}-lambda")),
        Block::Folded { summary, blocks } => html! {
            details { summary { (summary) } @for each in blocks { (self::block(each, anchor, figures)) } }
        },
    }
}

pub(super) fn paragraphs(text: &str) -> Html {
    html! { @for line in text.lines() { p { (line) } } }
}

/// A sentence whose keys and commands stand between backticks.
pub(super) fn with_code(text: &str) -> Html {
    html! {
        @for (index, part) in text.split('`').enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

/// A long name, which a narrow screen may break after each dot or underscore.
pub(super) fn breakable(name: &str) -> Html {
    html! {
        @for (index, part) in name.split_inclusive(['.', '_']).enumerate() {
            @if index > 0 { wbr; }
            (part)
        }
    }
}

pub(super) fn caption(Caption { title, text }: &Caption) -> Html {
    html! { figcaption { strong { (title) "." } " " (text) } }
}

/// About the characters of a table that fit across a phone, and across the page.
const PHONE_CHARACTERS: usize = 43;
const PAGE_CHARACTERS: usize = 105;
/// A longer word of text may break anywhere.
const LONG_WORD: usize = 12;

/// A table that cuts no number. Where its columns would not fit a phone, each row becomes a list.
pub(super) fn grid(table: &TextTable, name: &str) -> Html {
    let is_number = |column: usize| column >= table.word_columns;
    let width = least_width(table);
    let is_wide = width > PHONE_CHARACTERS;
    html! {
        div.scroll tabindex="0" role="group" aria-label=(name) {
            table.wide[is_wide].widest[width > PAGE_CHARACTERS] {
                thead { tr {
                    @for (column, cell) in table.header.iter().enumerate() {
                        th.number[is_number(column)] scope="col" { (breakable(cell)) }
                    }
                } }
                tbody { @for row in &table.rows { tr {
                    @for ((column, cell), label) in row.iter().enumerate().zip(&table.header) {
                        @let is_long = !is_number(column) && cell.split(' ').any(|word| word.len() > LONG_WORD);
                        td.number[is_number(column)].long[is_long] data-label=[is_wide.then_some(label)] { (cell) }
                    }
                } } }
            }
        }
        @if table.rows_left_out > 0 { p.more { (counted(table.rows_left_out, "more row")) " not shown." } }
    }
}

/// In characters, with every line broken where it may be.
fn least_width(table: &TextTable) -> usize {
    let column = |(at, name): (usize, &String)| {
        let cells =
            table.rows.iter().filter_map(|row| row.get(at)).flat_map(|cell| cell.split(' '));
        let words = cells.chain(name.split_inclusive([' ', '.', '_']));
        let longest = words.map(|word| word.chars().count()).max().unwrap_or(0);
        1 + if at < table.word_columns { longest.min(LONG_WORD) } else { longest }
    };
    table.header.iter().enumerate().map(column).sum()
}
