//! Machine instructions as plain typed data. Encoders, decoders and simulators meet here, so this
//! module holds no bit position, latency or rule that one of them could be checked against.

pub mod nvidia;
pub mod terascale;
