//! As calls.c, in Rust.
use std::os::raw::c_char;
use std::{ptr, slice};

extern "C" {
    fn whose(name: *const c_char, write: unsafe extern "C" fn(*mut u8, *const u8, usize));
}

unsafe extern "C" fn copy_from_slice(dst: *mut u8, src: *const u8, n: usize) {
    slice::from_raw_parts_mut(dst, n).copy_from_slice(slice::from_raw_parts(src, n));
}

unsafe extern "C" fn copy(dst: *mut u8, src: *const u8, n: usize) {
    ptr::copy(src, dst, n);
}

unsafe extern "C" fn write_bytes(dst: *mut u8, src: *const u8, n: usize) {
    ptr::write_bytes(dst, *src, n);
}

fn main() {
    unsafe {
        whose("copy_from_slice\0".as_ptr().cast(), copy_from_slice);
        whose("copy\0".as_ptr().cast(), copy);
        whose("write_bytes\0".as_ptr().cast(), write_bytes);
    }
}
