//! The figures of one compilation, as JSON.

use serde_json::{Value, json};
use warpsmith::decode::Counts;
use warpsmith::verify::Report;

use super::unit::Unit;

impl Unit<'_> {
    /// The keys that the statistics and the reflection share. The IR needs nothing of a chip.
    pub fn summary(&self) -> Value {
        let program = self.result.program.as_ref();
        json!({
            "input": self.task.input.path.to_string_lossy(),
            "target": self.machine.name(),
            "stage": self.result.stage.name(),
            "registers": program.map_or(0, |it| it.registers),
            "local_bytes": program.map_or(0, |it| it.local_bytes),
            "stack_entries": program.map_or(0, |it| it.stack_entries),
        })
    }

    pub fn stats(&self) -> Value {
        let (mut stats, program) = (self.summary(), self.result.program.as_ref());
        stats["code_bytes"] = program.map_or(0, |it| it.code.len()).into();
        stats["compile_us"] = (self.time.as_nanos() as f64 / 1000.0).into();
        stats["storage_bytes"] = self.storage_bytes.into();
        stats["peak_bytes"] = self.result.peak_bytes.into();
        if let Some(counts) = program.map(Counts::of) {
            stats["instructions"] = counts.instructions.into();
            stats["cycles"] = counts.cycles.into();
            stats["occupancy"] = counts.occupancy.into();
            let Counts { stalls, bundles, clauses, .. } = counts;
            for (key, count) in [("stalls", stalls), ("bundles", bundles), ("clauses", clauses)] {
                count.inspect(|&count| stats[key] = count.into());
            }
        }
        if let Some(Report { values, coverage, .. }) = self.verified {
            stats["verified_values"] = values.into();
            stats["verified_coverage"] = coverage.into();
        }
        stats
    }
}
