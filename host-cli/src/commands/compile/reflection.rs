//! What a driver must know about a program, as JSON.

use serde_json::{Value, json};
use warpsmith::{CopyShader, Member, Resource, Stage, Variable};

use super::unit::Unit;

const VERSION: u32 = 1;

pub fn document(programs: Vec<Value>) -> String {
    format!("{:#}\n", json!({ "version": VERSION, "programs": programs }))
}

pub fn of(unit: &Unit<'_>) -> Value {
    let (mut value, reflection) = (unit.summary(), &unit.result.reflection);
    value["resources"] = reflection.resources.iter().map(resource).collect();
    value["inputs"] = reflection.inputs.iter().map(variable).collect();
    value["outputs"] = reflection.outputs.iter().map(variable).collect();
    value["data"] = unit.result.program.map_or(&[][..], |program| program.data).into();
    let Some(program) = &unit.result.program else { return value };
    if program.stage == Stage::Compute {
        value["workgroup_size"] = program.workgroup_size().into();
        value["shared_bytes"] = program.shared_bytes().into();
    }
    if let Some(CopyShader { code, registers, stack_entries, .. }) = program.copy_shader {
        value["copy_shader"] =
            json!({ "code": code, "registers": registers, "stack_entries": stack_entries });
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
