//! The declarations, which come before the code of a program or of a hull shader's phase.

use super::Translator;
use super::opcodes::{File, Opcode};
use super::tokens::Instruction;
use crate::error::{Failure, Result, at_most, malformed, unsupported};
use crate::front::shared::limits::MAX_PATCH_VERTICES;
use crate::front::shared::system;
use crate::interface::{DepthBound, Domain, Primitive, Spacing, Stage, Winding};

/// The class of custom data that is not a comment or a debugger's.
const IMMEDIATE_CONSTANT_BUFFER: u32 = 3;
/// Each instance of a phase writes at least one channel of the patch constants.
const MAX_INSTANCES: u32 = 128;

fn unknown_choice() -> Failure {
    malformed!("the declaration cannot have this value")
}

pub fn class_linkage() -> Failure {
    unsupported!("interfaces and class linkage")
}

impl<'i> Translator<'i, '_, '_> {
    pub fn declarations(&mut self) -> Result<()> {
        let mut ahead = self.ahead;
        while let Some(declaration) = ahead.next().transpose()? {
            if !self.declare(&declaration).map_err(|failure| failure.at(declaration.place))? {
                break;
            }
            self.ahead = ahead;
        }
        Ok(())
    }

    /// Says whether it is a declaration.
    fn declare(&mut self, declaration: &Instruction<'i>) -> Result<bool> {
        use Opcode::*;
        let (head, mut rest) = (declaration.head, declaration.rest);
        match declaration.opcode {
            DclGlobalFlags => {
                self.allows_refactoring = head.allows_refactoring();
                self.shader.modes.early_fragment_tests =
                    head.forces_early_tests() && self.is_stage(Stage::Fragment);
            }
            CustomData if head.data_class() == IMMEDIATE_CONSTANT_BUFFER => {
                self.declare_table(rest.bytes())?
            }
            DclTemps => self.declare_temporaries(rest.word()?)?,
            DclIndexableTemp => {
                self.registers.declare_array(rest.word()?, rest.word()?, rest.word()?)?
            }
            DclIndexRange => self.declare_index_range(&rest.operand()?, rest.word()?)?,
            DclInputPs | DclInputPsSgv | DclInputPsSiv => self.declare_pixel_input(declaration)?,
            DclOutput | DclOutputSgv | DclOutputSiv => {
                let output = rest.operand()?;
                match output.file {
                    File::DepthGreater => self.shader.modes.depth_bound = Some(DepthBound::Greater),
                    File::DepthLess => self.shader.modes.depth_bound = Some(DepthBound::Less),
                    _ => self.declare_output(&output)?,
                }
            }
            DclStream => {
                self.varyings.stream = system::stream(rest.operand()?.number_in(File::Stream)?)?
            }
            DclInputControlPoints => {
                at_most!(head.choice(), "vertices in a patch", MAX_PATCH_VERTICES)?;
                self.varyings.control_points = head.choice();
            }
            DclForkInstances | DclJoinInstances => {
                self.phase.instances = rest.word()?;
                at_most!(self.phase.instances, "instances of a phase", MAX_INSTANCES)?;
            }
            DclFunctionBody | DclFunctionTable | DclInterface => return Err(class_linkage()),
            // The signature has said what the inputs are, and the code itself holds the factors to their limit.
            DclInput | DclInputSgv | DclInputSiv | DclMaxTessFactor | HullDeclarations
            | CustomData => {}
            _ => return Ok(self.declare_resource(declaration)? || self.declare_mode(declaration)?),
        }
        Ok(true)
    }

    fn declare_mode(&mut self, declaration: &Instruction) -> Result<bool> {
        use Stage::{Compute, Geometry, TessControl, TessEvaluation};
        let (modes, choice, mut rest) =
            (&mut self.shader.modes, declaration.head.choice(), declaration.rest);
        // A phase's declarations come after code that has counted on the modes.
        let stage = Some(self.shader.stage).filter(|_| self.phase.number == 0);
        match (declaration.opcode, stage) {
            (Opcode::DclThreadGroup, Some(Compute)) => {
                modes.workgroup_size = [rest.word()?, rest.word()?, rest.word()?]
            }
            (Opcode::DclMaxOutputVertices, Some(Geometry)) => {
                modes.output_vertices = rest.word()?
            }
            (Opcode::DclGsInstances, Some(Geometry)) => modes.invocations = rest.word()?,
            (Opcode::DclInputPrimitive, Some(Geometry)) => {
                modes.input_primitive = Some(match choice {
                    1 => Primitive::Points,
                    2 => Primitive::Lines,
                    3 => Primitive::Triangles,
                    6 => Primitive::LinesAdjacency,
                    7 => Primitive::TrianglesAdjacency,
                    8..40 => return Err(unsupported!("patches as a geometry shader's input")),
                    _ => return Err(unknown_choice()),
                })
            }
            (Opcode::DclOutputTopology, Some(Geometry)) => {
                modes.output_primitive = Some(match choice {
                    1 => Primitive::Points,
                    3 => Primitive::Lines,
                    5 => Primitive::Triangles,
                    _ => return Err(unknown_choice()),
                })
            }
            (Opcode::DclOutputControlPoints, Some(TessControl)) => modes.output_vertices = choice,
            (Opcode::DclDomain, Some(TessControl | TessEvaluation)) => {
                modes.domain = Some(match choice {
                    1 => Domain::Isolines,
                    2 => Domain::Triangles,
                    3 => Domain::Quads,
                    _ => return Err(unknown_choice()),
                })
            }
            (Opcode::DclPartitioning, Some(TessControl)) => {
                modes.spacing = Some(match choice {
                    // To the tessellator, powers of two are whole numbers like any other.
                    1 | 2 => Spacing::Equal,
                    3 => Spacing::FractionalOdd,
                    4 => Spacing::FractionalEven,
                    _ => return Err(unknown_choice()),
                })
            }
            (Opcode::DclTessellatorOutput, Some(TessControl)) => match choice {
                1 => modes.point_mode = true,
                2 => {}
                3 => modes.winding = Some(Winding::Clockwise),
                4 => modes.winding = Some(Winding::CounterClockwise),
                _ => return Err(unknown_choice()),
            },
            _ => return Ok(false),
        }
        Ok(true)
    }
}
