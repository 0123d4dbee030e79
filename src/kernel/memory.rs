//! Hints about memory, none of which changes what a program reads.

/// A zeroed buffer. A large one asks for huge pages, which spares it many page faults.
pub fn zeros<T: bytemuck::Zeroable>(len: usize) -> Vec<T> {
    let mut buffer = bytemuck::zeroed_vec(len);
    advise_huge_pages(&mut buffer);
    buffer
}

/// Makes room for more values, with huge pages as in [`zeros`].
pub fn reserve<T>(buffer: &mut Vec<T>, additional: usize) {
    if buffer.capacity() - buffer.len() < additional {
        buffer.reserve(additional);
        advise_huge_pages(buffer.spare_capacity_mut());
    }
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn advise_huge_pages<T>(buffer: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = buffer.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let length = size_of_val(buffer).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        // SAFETY: the range lies inside `buffer`, and this advice leaves its contents alone.
        unsafe { libc::madvise(start.add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn advise_huge_pages<T>(_buffer: &mut [T]) {}

/// Starts loading a run of values. The processor follows a long one by itself.
#[inline(always)]
pub fn prefetch<T>(start: *const T, len: usize) {
    let (start, bytes) = (start.cast::<u8>(), (len * size_of::<T>()).min(512));
    prefetch_line(start);
    prefetch_line(start.wrapping_add(bytes - 1));
    for line in 1..bytes.div_ceil(64) {
        prefetch_line(start.wrapping_add(64 * line));
    }
}

/// Starts loading all of a run that is too short for the processor to notice.
#[inline(always)]
pub fn prefetch_all<T>(start: *const T, len: usize) {
    for line in 0..=len * size_of::<T>() / 64 {
        prefetch_line(start.cast::<u8>().wrapping_add(64 * line));
    }
}

#[inline(always)]
#[allow(unsafe_code, unused_variables)]
fn prefetch_line(address: *const u8) {
    // SAFETY: SSE is part of x86-64, and a prefetch never faults, whatever the address.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
}
