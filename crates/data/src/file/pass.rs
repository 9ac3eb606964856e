//! A pass over a file: its pieces are read in order, and parsed on all threads, a wave at a time.

use std::sync::atomic::Ordering;

use super::chunks::{Chunk, Chunks};
use super::grid::CellGrid;
use super::layout::Layout;
use super::slice::Slice;
use super::{Contents, RowBlock, TableFile, summaries};
use crate::error::{DataError, Result};
use crate::parallel;

/// Some rows that are read, on their way to being split into cells.
enum Piece {
    Text(Chunk),
    Columnar(Slice),
    /// The first piece, which was parsed early to look for summary rows.
    Parsed(RowBlock),
}

/// One pass over a file.
pub(crate) struct Pass(Box<dyn Iterator<Item = Result<Piece>> + Send>);

impl TableFile {
    pub fn pass(&self) -> Result<Pass> {
        let size = self.chunk_bytes();
        let Layout { separator, line, .. } = self.layout;
        Ok(Pass(match &self.contents {
            Contents::Text(text) => {
                let chunks = Chunks::new(text.open()?, separator, line, size);
                Box::new(chunks.map(|chunk| chunk.map(Piece::Text)))
            }
            Contents::Columnar(columnar) => {
                Box::new(columnar.slices(size / 8)?.map(|slice| slice.map(Piece::Columnar)))
            }
        }))
    }

    /// Runs `work` on every block, and hands the results to `gather` in the file's order.
    pub fn scan<T: Send>(
        &self,
        work: impl Fn(RowBlock) -> Result<T> + Sync,
        mut gather: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        let mut pass = self.pass()?;
        let (mut wave, mut done) = (pass.read_wave(self.wave), Vec::new());
        let mut gather_all = |done: Vec<Result<T>>| done.into_iter().try_for_each(|t| gather(t?));
        while wave.len() == self.wave {
            // Reading and gathering are serial, so they overlap with the parsing of a wave.
            let (next, parsed) = rayon::join(
                || gather_all(done).map(|()| pass.read_wave(self.wave)),
                || self.parse_wave(wave, &work),
            );
            (wave, done) = (next?, parsed);
        }
        gather_all(done)?;
        gather_all(self.parse_wave(wave, &work))
    }

    /// Runs `work` on the next few blocks of a pass. The result is empty at the end of the file.
    pub fn advance<T: Send>(
        &self,
        pass: &mut Pass,
        work: impl Fn(RowBlock) -> Result<T> + Sync,
    ) -> Vec<Result<T>> {
        self.parse_wave(pass.read_wave(self.wave), &work)
    }

    fn parse_wave<T: Send>(
        &self,
        mut wave: Vec<Result<Piece>>,
        work: &(impl Fn(RowBlock) -> Result<T> + Sync),
    ) -> Vec<Result<T>> {
        let columns = self.names.len();
        // Adding up every row takes a pass of its own, so it is done only for a file whose first
        // block has summary rows, or in which a later block shows a sign of them.
        let starts_with_summaries = || {
            if self.keeps_totals || wave.is_empty() {
                return false;
            }
            let first = wave.remove(0).and_then(|piece| self.parse(piece));
            let found = summaries::find(
                [first.as_ref().map_err(DataError::clone)].into_iter(),
                columns,
                true,
            );
            wave.insert(0, first.map(Piece::Parsed));
            found != Ok(Vec::new())
        };
        let everywhere = *self.starts_with_summaries.get_or_init(starts_with_summaries);
        // The search for summary rows stays on one thread, since the others may be waiting for it.
        let find =
            || summaries::find(self.pass()?.0.map(|piece| self.parse(piece?)), columns, everywhere);
        parallel::map(wave, true, |piece| {
            let mut block = self.parse(piece?)?;
            if everywhere || (!self.keeps_totals && summaries::is_suspect(&block, columns)) {
                block.skip_summaries(
                    self.summaries.get_or_init(find).as_ref().map_err(DataError::clone)?,
                );
            }
            block.measure(columns);
            block.beyond_ascii |= self.beyond_ascii.fetch_or(block.beyond_ascii, Ordering::Relaxed);
            work(block)
        })
    }

    fn parse(&self, piece: Piece) -> Result<RowBlock> {
        let mut block = match piece {
            Piece::Text(Chunk { text, first_line, is_first, is_last }) => {
                let grid = CellGrid::split(text, first_line, self.layout.separator);
                RowBlock::of_text(grid, &self.layout, is_first, is_last)?
            }
            Piece::Columnar(slice) => slice.spell()?,
            Piece::Parsed(block) => return Ok(block),
        };
        block.skip_labels(self.names.len());
        Ok(block)
    }
}

impl Pass {
    fn read_wave(&mut self, pieces: usize) -> Vec<Result<Piece>> {
        self.0.by_ref().take(pieces).collect()
    }
}
