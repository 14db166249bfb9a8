//! A `Doc` as data for the macros of `templates/doc.html`.

use serde_json::{Value, json};

use crate::report::doc::{Block, Doc, Line, Tone};

/// For the macro `line`: pairs of a CSS class and a text.
pub fn line(line: &Line) -> Value {
    let class = |tone: Tone| match tone {
        Tone::Plain | Tone::Quoted => "",
        Tone::Strong => "strong",
        Tone::Faint => "faint",
        Tone::Literal => "literal",
        Tone::Good => "good",
        Tone::Warning => "warning",
        Tone::Bad => "bad",
    };
    line.0.iter().filter(|(_, text)| !text.is_empty()).map(|(tone, text)| json!([class(*tone), text])).collect()
}

/// For the macro `blocks`. Items that follow each other become one list.
pub fn blocks(doc: &Doc) -> Value {
    let both_items = |a: &Block, b: &Block| matches!((a, b), (Block::Item(..), Block::Item(..)));
    let block = |group: &[Block]| {
        Some(match group.first()? {
            Block::Title(text) => json!({"kind": "title", "text": text}),
            Block::Heading(text) => json!({"kind": "heading", "text": text}),
            Block::Paragraph(text) => json!({"kind": "paragraph", "line": line(text)}),
            Block::Stanza(lines) => {
                let text = lines.iter().fold(Line::default(), |all, next| all.and(next.clone()).text(" "));
                json!({"kind": "paragraph", "line": line(&text)})
            }
            Block::Code(_, text) => json!({"kind": "code", "text": text}),
            Block::Item(..) => json!({"kind": "list", "entries": group.iter().filter_map(item).collect::<Value>()}),
            Block::Table(table) => {
                let rows: Value = table.rows.iter().map(|row| row.iter().map(line).collect::<Value>()).collect();
                json!({"kind": "table", "headers": table.headers, "numeric": table.numeric, "rows": rows})
            }
        })
    };
    doc.blocks.chunk_by(both_items).filter_map(block).collect()
}

fn item(block: &Block) -> Option<Value> {
    match block {
        Block::Item(depth, text) => Some(json!({"is_detail": *depth > 0, "line": line(text)})),
        _ => None,
    }
}
