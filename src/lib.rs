//! Claykiln.
