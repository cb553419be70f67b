//! What a driver must know about a program, as JSON.

use serde_json::{Value, json};
use warpsmith::{Member, Resource, Stage, Variable};

use super::unit::Unit;

const VERSION: u32 = 1;

pub fn document(programs: Vec<Value>) -> String {
    format!("{:#}\n", json!({ "version": VERSION, "programs": programs }))
}

pub fn of(unit: &Unit<'_>) -> Value {
    let program = &unit.program;
    let variables = |list: &[Variable<'_>]| list.iter().map(variable).collect::<Value>();
    let mut value = json!({
        "input": unit.input.path.to_string_lossy(),
        "target": unit.machine.name(),
        "stage": program.stage.name(),
        "registers": program.registers,
        "local_bytes": program.local_bytes,
        "stack_entries": program.stack_entries,
        "resources": program.reflection.resources.iter().map(resource).collect::<Value>(),
        "inputs": variables(program.reflection.inputs),
        "outputs": variables(program.reflection.outputs),
        "data": program.data,
    });
    if program.stage == Stage::Compute && !program.code.is_empty() {
        value["workgroup_size"] = program.workgroup_size().into();
        value["shared_bytes"] = program.shared_bytes().into();
    }
    value
}

fn resource(resource: &Resource<'_>) -> Value {
    let member = |it: &Member<'_>| json!({ "name": it.name, "offset": it.offset, "size": it.size });
    json!({
        "name": resource.name,
        "kind": resource.kind.name(),
        "set": resource.set,
        "binding": resource.binding,
        "count": resource.count,
        "slot": resource.slot,
        "size": resource.size,
        "members": resource.members.iter().map(member).collect::<Value>(),
    })
}

fn variable(variable: &Variable<'_>) -> Value {
    json!({
        "name": variable.name,
        "location": variable.location,
        "component": variable.component,
        "locations": variable.locations,
        "per_patch": variable.per_patch,
    })
}
