//! The hash that splits are drawn with. Any change to it redraws every user's test rows.

use polars::prelude::PlHashMap;

use crate::spec::ColumnType;
use crate::table::Column;
use crate::{levels, names, parallel};

/// Folds a word into a hash, by one step of SplitMix64 (Steele, Lea and Flood, 2014).
pub(crate) fn mix(hash: u64, word: u64) -> u64 {
    let z = (hash ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

pub(crate) fn of_text(text: &str) -> u64 {
    text.bytes().fold(0, |hash, byte| mix(hash, byte.into()))
}

/// Whether a hash is among about `wanted` of `all`: a sample that no order of the rows can bias.
pub(crate) fn is_sampled(hash: u64, wanted: usize, all: usize) -> bool {
    hash <= u64::MAX / (all / wanted).max(1) as u64
}

/// The hash of what each level means. Levels that differ only in spelling, as the genotypes `Aa`
/// and `AA` do, go by their spelling.
pub(crate) fn of_levels(column: &Column) -> Vec<u64> {
    let meanings: Vec<u64> = column.levels.iter().map(|l| of_text(&levels::meaning(l))).collect();
    let mut is_shared = PlHashMap::default();
    for &meaning in &meanings {
        is_shared.entry(meaning).and_modify(|is_shared| *is_shared = true).or_insert(false);
    }
    let settle = |(meaning, level): (u64, &String)| match is_shared[&meaning] {
        true => mix(meaning, of_text(level)),
        false => meaning,
    };
    meanings.into_iter().zip(&column.levels).map(settle).collect()
}

/// Hashes a column's cells, given their rows. A row's hash is the sum over its cells, so the order
/// of the columns is immaterial. A blank or a zero adds nothing, so that no other row changes when
/// a column gains its first value or loses its last.
pub(crate) fn of_cells(column: &Column) -> impl Fn(usize) -> u64 {
    /// The last bits of a number, which depend on the program that saved it.
    const ROUNDED: u32 = 12;
    // A date counts as its serial number, which is how a spreadsheet may save it.
    let origin = if column.kind == ColumnType::Date { 25_569.0 } else { 0.0 };
    let (name, levels) = (of_text(&names::fold(&column.name)), of_levels(column));
    move |row| match column.values[row] + origin {
        value if value.is_nan() => 0,
        value if column.kind == ColumnType::Category => mix(name, levels[value as usize]),
        0.0 => 0,
        value => mix(name, (value.to_bits() + (1 << (ROUNDED - 1))) >> ROUNDED),
    }
}

/// The hash of the cell that fills nearly all of a column, if there is one.
pub(crate) fn of_usual_cell(column: &Column, rows: &[usize]) -> Option<u64> {
    /// Fewer than one row in this many differ. No design is likely to have just that share.
    const RARE: usize = 23;
    let (bits, most_others) = (|row: usize| column.values[row].to_bits(), rows.len() / RARE);
    // Such a cell has the majority in any stretch this long (Boyer and Moore, 1991).
    let vote = |(leader, lead): (usize, usize), &row: &usize| match lead {
        0 => (row, 1),
        _ if bits(row) == bits(leader) => (leader, lead + 1),
        _ => (leader, lead - 1),
    };
    let (usual, _) = rows.iter().take(2 * most_others + 1).fold((0, 0), vote);
    let mut others = rows.iter().filter(|&&row| bits(row) != bits(usual));
    others.nth(most_others).is_none().then(|| of_cells(column)(usual))
}

/// The hash of each row's cells in `columns`.
pub(crate) fn of_rows(columns: &[&Column], rows: &[usize]) -> Vec<u64> {
    /// The rows that a thread takes at a time, so that their hashes stay in its cache.
    const TILE: usize = 512;
    let columns: Vec<_> = columns.iter().map(|column| of_cells(column)).collect();
    let mut hashes = vec![0_u64; rows.len()];
    let large = rows.len() * columns.len() > parallel::LARGE;
    parallel::map(hashes.chunks_mut(TILE).zip(rows.chunks(TILE)), large, |(hashes, rows)| {
        for cell in &columns {
            hashes.iter_mut().zip(rows).for_each(|(sum, &row)| *sum = sum.wrapping_add(cell(row)));
        }
    });
    hashes
}
