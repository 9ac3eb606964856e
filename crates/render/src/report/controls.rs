//! The figures that a reader can move: animations and the slider.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Html, html};

use super::blocks::caption;
use crate::section::Slider;

/// Their scripts and styles.
pub(super) fn assets() -> Html {
    html! {
        style { (Html::from_already_escaped_const(include_str!("controls.css"))) }
        script type="module" {
            (Html::from_already_escaped_const(include_str!("slider.js")))
            (Html::from_already_escaped_const(include_str!("player.js")))
        }
    }
}

/// The image of an animation's last frame, with the canvas on which the `gif` plays over it.
pub(super) fn screen(last_frame: &Html, gif: &[u8], (width, height): (u32, u32)) -> Html {
    html! {
        div.screen {
            (last_frame)
            canvas hidden width=(width) height=(height)
                data-gif=(Html::from_already_escaped(BASE64_STANDARD.encode(gif))) {}
        }
    }
}

pub(super) fn play_button() -> Html {
    html! { div.actions { button type="button" { "Play" } } }
}

pub(super) fn slider(slider: &Slider, id: &str) -> Html {
    let Slider { caption: words, fit, spectrum, readouts, start, choice } = slider;
    let lambdas = &readouts[0].1;
    let place = *start as f64 / (lambdas.len() - 1).max(1) as f64;
    html! {
        figure.picture.slider {
            div.panels {
                div.fit { (Html::from_already_escaped(fit.clone())) }
                div.spectrum { (Html::from_already_escaped(spectrum.clone())) }
            }
            div.control {
                label for=(id) { "Penalty λ" }
                div.track {
                    input id=(id) type="range" min="0" max=(lambdas.len() - 1) value=(start)
                        autocomplete="off" aria-valuetext=(lambdas[*start]);
                    span.mark style={ "--place: " (format!("{place:.4}")) } aria-hidden="true" { "▲" }
                }
            }
            div.actions {
                p.choice { span aria-hidden="true" { "▲ " } (choice) }
                button type="button" { "Back to the mark" }
            }
            dl.figures-of-merit {
                @for (name, values) in readouts {
                    div { dt { (name) } dd data-steps=(values.join(" ")) { (values[*start]) } }
                }
            }
            (caption(words))
        }
    }
}
