//! Self-contained pages. They hold no script and load nothing, so they also open in a mail or chat preview.
//!
//! A page is a template under `templates/`, filled with JSON. A `Doc`'s lines become lists of pieces with their tones,
//! so a job named `<b>` reaches the template as text and is escaped there.

pub mod audit;
mod doc;

use anyhow::{Context, Result};
use minijinja::{AutoEscape, Environment, UndefinedBehavior, context};
use serde_json::Value;

pub use self::doc::{blocks, line};
use super::plain;
use crate::say::Voice;

/// One kind of page.
pub struct Page {
    /// Extends `base.html` and fills its block `body`. It may import the macros of `doc.html`.
    pub template: &'static str,
    /// CSS of its own, after that of `base.css`.
    pub style: &'static str,
}

/// The template sees `title`, `data` as `page`, and `t(english, chinese)`. Whatever it prints is escaped.
pub fn render(page: &Page, title: &str, data: &Value, voice: Voice) -> Result<String> {
    let mut environment = Environment::new();
    environment.set_auto_escape_callback(|_| AutoEscape::Html);
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.add_function("t", move |en: String, zh: String| voice.pick(en, zh));
    environment.add_template("base.html", include_str!("templates/base.html"))?;
    environment.add_template("doc.html", include_str!("templates/doc.html"))?;
    let style = minijinja::Value::from_safe_string([include_str!("templates/base.css"), page.style].concat());
    let context = context! { title => plain(title).into_owned(), style, version => env!("CARGO_PKG_VERSION"), page => inert(data) };
    environment.render_named_str("page.html", page.template, context).context("cannot build the page")
}

/// Data for a template, without the characters that reorder the text around them, which escaping leaves in.
fn inert(data: &Value) -> minijinja::Value {
    match data {
        Value::Null => ().into(),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number.as_i64().map_or_else(|| number.as_f64().into(), Into::into),
        Value::String(text) => text.split('\n').map(plain).collect::<Vec<_>>().join("\n").into(),
        Value::Array(items) => items.iter().map(inert).collect::<Vec<_>>().into(),
        Value::Object(fields) => {
            minijinja::Value::from_pairs(fields.iter().map(|(name, field)| (name.as_str(), inert(field))))
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::report::doc::{Doc, Table};

    #[test]
    fn every_block_shows_markup_as_text() {
        const PAGE: Page = Page {
            template: r#"{% extends "base.html" %}{% from "doc.html" import blocks %}
                {% block body %}{{ blocks(page.doc) }}{% endblock %}"#,
            style: "",
        };
        let text = "<script>\u{202e}";
        let (mut doc, mut table) = (Doc::default(), Table::new(&[text]));
        table.row([text.into()]);
        doc.title(text);
        doc.heading(text);
        doc.paragraph(text);
        doc.item(text);
        doc.detail(text);
        doc.code("toml", text);
        doc.table(table);
        let html = render(&PAGE, text, &json!({"doc": blocks(&doc)}), Voice::PLAIN).unwrap();
        assert_eq!(html.matches("&lt;script&gt;\u{fffd}").count(), 9, "{html}");
        assert!(!html.contains("<script") && !html.contains('\u{202e}'));
    }
}
