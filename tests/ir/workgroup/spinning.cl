// RUN: weftc %s --kernel locks --verify --stop-after find-spin-loops | FileCheck %s --check-prefix SERIAL
// RUN: weftc %s --kernel retries --verify --stop-after find-spin-loops | not grep weft-serial

// SERIAL: "weft-serial"="1"
kernel void locks(global int *lock, global int *total)
{
    while (atomic_cmpxchg(lock, 0, 1)) {
    }
    *total += 1;
    atomic_xchg(lock, 0);
}

kernel void retries(global int *total)
{
    int seen = *total, expected;
    do {
        expected = seen;
        seen = atomic_cmpxchg(total, expected, expected * 3);
    } while (seen != expected);
}
