//! `archive`: what each pass did.

use super::Report;
use super::doc::{Doc, Line, Tone};
use crate::rows::{ArchiveRow, RowList};
use crate::say::{Voice, tell};

pub struct ArchiveReport<'a> {
    pub archived: &'a [ArchiveRow],
    pub voice: Voice,
}

impl Report for ArchiveReport<'_> {
    fn doc(&self) -> Doc {
        let mut doc = Doc::default();
        for ArchiveRow { home, path, added, updated, pruned, held, .. } in self.archived {
            let counts = tell!(
                self.voice,
                en: "{home}: {added} records added, {updated} updated, {pruned} pruned; {held} are held in ",
                zh: "{home}：新增 {added} 条记录，更新 {updated} 条，清理 {pruned} 条；共 {held} 条，保存在 ",
            );
            doc.paragraph(Line::from(counts).then(Tone::Literal, path));
        }
        doc
    }

    fn records(&self) -> RowList<'_> {
        RowList::new("archives", self.archived.iter())
    }
}
