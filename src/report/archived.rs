//! `archive`: what each pass did.

use serde_json::json;

use super::doc::{Doc, Line, Tone};
use super::{Report, RowList};
use crate::say::{Voice, tell};
use crate::source::{ARCHIVE_FORMAT, Archived, Changes};

pub struct ArchiveReport<'a> {
    pub archived: &'a [Archived],
    pub voice: Voice,
}

impl ArchiveReport<'_> {
    fn passes(&self) -> impl Iterator<Item = (&Archived, &Changes)> {
        self.archived.iter().filter_map(|pass| Some((pass, pass.changes.as_ref()?)))
    }
}

impl Report for ArchiveReport<'_> {
    fn doc(&self) -> Doc {
        let mut doc = Doc::default();
        for (pass, Changes { added, updated, pruned, held }) in self.passes() {
            let counts = tell!(
                self.voice,
                en: "{home}: {added} records added, {updated} updated, {pruned} pruned; {held} are held in ",
                zh: "{home}：新增 {added} 条记录，更新 {updated} 条，清理 {pruned} 条；共 {held} 条，保存在 ",
                home = pass.home,
            );
            doc.paragraph(Line::from(counts).then(Tone::Literal, pass.path.display()));
        }
        doc
    }

    fn records(&self) -> RowList<'_> {
        let rows = self.passes().map(|(pass, Changes { added, updated, pruned, held })| {
            json!({
                "home": pass.home, "path": pass.path.display().to_string(), "format": ARCHIVE_FORMAT,
                "added": added, "updated": updated, "pruned": pruned, "held": held,
            })
        });
        RowList::new("archives", "home path format added updated pruned held", rows)
    }
}
