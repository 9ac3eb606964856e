//! Loads a file, and prints what was read and how long it took.
//!
//! Usage: `read FILE TARGET [NA...]`

use std::path::Path;
use std::time::Instant;

use ridgebook_data::{Dataset, DatasetSpec};

// The program's allocator, so that the time is the program's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), String> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, target, na @ ..] = arguments.as_slice() else {
        return Err("usage: read FILE TARGET [NA...]".into());
    };
    let mut spec = DatasetSpec::new(path, [target]);
    spec.read.na = na.to_vec().into();
    let start = Instant::now();
    let data = Dataset::load(&spec, Path::new(""), 0, 4 << 30).map_err(|e| e.to_string())?;
    let seconds = start.elapsed().as_secs_f64();
    println!("{}\n{seconds:.4} s", data.summary);
    Ok(())
}
