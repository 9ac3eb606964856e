//! The lines along which values on a grid change sign, by marching squares.

use std::collections::BTreeMap;

use crate::canvas::{Grid, Xy};

/// The side of a cell between two nodes, the positive one first.
type Edge = (usize, usize);

/// A cell's four nodes, in order around it.
pub(super) type GridCell = [usize; 4];

/// The cells whose nodes are not all on one `side`.
pub(super) fn mixed_cells<T: PartialEq>(grid: &Grid, side: impl Fn(usize) -> T) -> Vec<GridCell> {
    let columns = grid.columns.len();
    let firsts = (0..grid.rows.len() - 1).flat_map(|row| row * columns..(row + 1) * columns - 1);
    let cells = firsts.map(|node| [node, node + 1, node + columns + 1, node + columns]);
    cells.filter(|cell| cell.iter().any(|&node| side(node) != side(cell[0]))).collect()
}

/// Lines through these cells, in the grid's pixels. `value` is that of a node.
pub(super) fn zero_lines(
    grid: &Grid,
    cells: &[GridCell],
    value: impl Fn(usize) -> f64,
) -> Vec<Vec<Xy>> {
    let mut links = links(cells, |node| value(node) > 0.0);
    let columns = grid.columns.len();
    let crossing = |(positive, other): Edge| {
        let place = |node: usize| (grid.columns[node % columns], grid.rows[node / columns]);
        let (from, to) = (place(positive), place(other));
        let share = value(positive) / (value(positive) - value(other));
        (from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1))
    };
    // Lines that start on the border come first, so that none is picked up halfway.
    let mut ends: Vec<Edge> = links.values().copied().collect();
    ends.sort_unstable();
    let (inner, border): (Vec<Edge>, Vec<Edge>) =
        links.keys().partition(|edge| ends.binary_search(edge).is_ok());
    let follow = |start: Edge| {
        std::iter::successors(Some(start), |edge| links.remove(edge)).map(crossing).collect()
    };
    border.into_iter().chain(inner).map(follow).filter(|line: &Vec<Xy>| line.len() > 1).collect()
}

/// For each edge through which a line enters a cell, the edge through which it leaves.
fn links(cells: &[GridCell], positive: impl Fn(usize) -> bool) -> BTreeMap<Edge, Edge> {
    let mut links = BTreeMap::new();
    for cell in cells {
        let side = |index: usize| (cell[index % 4], cell[(index + 1) % 4]);
        for index in (0..4).filter(|&index| positive(side(index).0) && !positive(side(index).1)) {
            let exit = (index + 1..index + 4).map(side).find(|&(_, to)| positive(to));
            links.extend(exit.map(|(from, to)| (side(index), (to, from))));
        }
    }
    links
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::canvas::Rect;

    fn lines_of(function: impl Fn(f64, f64) -> f64) -> Vec<Vec<Xy>> {
        let nodes: Vec<f64> = (0..=40).map(|node| f64::from(node) / 10.0 - 2.0).collect();
        let pairs = nodes.iter().flat_map(|&y| nodes.iter().map(move |&x| (x, y)));
        let values: Vec<_> = pairs.map(|(x, y)| function(x, y)).collect();
        let grid = Grid { area: Rect::sized(1.0, 1.0), columns: nodes.clone(), rows: nodes };
        zero_lines(&grid, &mixed_cells(&grid, |node| values[node] > 0.0), |node| values[node])
    }

    #[test]
    fn a_circle_is_one_closed_line() {
        let [circle] = &lines_of(|x, y| x.hypot(y) - 1.23)[..] else { panic!("not one line") };
        assert_eq!(circle.first(), circle.last());
        assert!(circle.iter().all(|(x, y)| (x.hypot(*y) - 1.23).abs() < 2e-3));
    }

    #[test]
    fn a_straight_boundary_is_one_line_from_border_to_border() {
        let [line] = &lines_of(|x, y| y - 0.5 * x - 0.03)[..] else { panic!("not one line") };
        assert_eq!((line[0].0 - line[line.len() - 1].0).abs(), 4.0);
    }
}
