//! The contract that every backend keeps, on wgpu.

use claykiln_web::WgpuBackend;

claykiln_golden::contract_tests!(pollster::block_on(WgpuBackend::open(None)).unwrap());
