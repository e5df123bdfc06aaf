//! A strict PTX executor behind the C interface of the CUDA driver.
