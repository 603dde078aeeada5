// Objects, libraries and executables, and the kinds of output.
// RUN: cd %t
// RUN: weftc -c %s -DHELPER -o helper.o
// RUN: weftc --library helper.o -o helper.a
// RUN: weftc %s helper.a -D 'FACTOR=(1 + 2)' -o program.bin
// RUN: weftc program.bin --emit info | FileCheck %s --check-prefix=INFO
// RUN: weftc - helper.o --options '-DFACTOR=3 -cl-std=CL2.0' --emit portable < %s | FileCheck %s --check-prefix=IR
// RUN: weftc program.bin --emit so -o scale.so && llvm-nm -D scale.so | FileCheck %s --check-prefix=SO
// RUN: weftc program.bin -oscale.ptx --target sm_90 && grep -q "\.entry .*scale" scale.ptx
// INFO: kernel scale
// IR: target triple = "spir64-unknown-unknown"
// SO: weft_variant

// A failure gives status 1 and leaves the output as it was; a mistake in the command line gives 2.
// RUN: status() { "$@" 2>&1 && echo "status 0" || echo "status $?"; }
// RUN: cp program.bin before.bin
// RUN: (status weftc %s -o program.bin; status weftc %s -DFACTOR=1; status weftc missing.cl; \
// RUN:  status weftc program.bin -o program.bin; status weftc program.bin -o x --kernel none; \
// RUN:  status weftc program.bin -o x --target z80; status weftc; status weftc %s --frobnicate; \
// RUN:  status weftc %s -fplugin=x; status weftc %s --local-size 0; status weftc --version) | FileCheck %s
// RUN: cmp program.bin before.bin
// CHECK: offline.cl:{{[0-9]+:[0-9]+}}: error: use of undeclared identifier 'FACTOR'
// CHECK: status 1
// CHECK-NEXT: error: 'twice', which 'scale' uses, is not defined
// CHECK-NEXT: status 1
// CHECK-NEXT: error: cannot read 'missing.cl'
// CHECK-NEXT: status 1
// CHECK-NEXT: error: the output would overwrite the input
// CHECK-NEXT: status 1
// CHECK-NEXT: error: the program has no kernel named 'none'
// CHECK-NEXT: status 1
// CHECK-NEXT: error: 'z80' is not a known CPU
// CHECK-NEXT: status 1
// CHECK-NEXT: weftc: no input file
// CHECK: status 2
// CHECK-NEXT: weftc: unknown option '--frobnicate'
// CHECK: status 2
// CHECK-NEXT: '-fplugin=x' is not a build option
// CHECK: status 2
// CHECK-NEXT: weftc: --local-size needs
// CHECK: status 2
// CHECK-NEXT: weftc {{[0-9.]+}} (LLVM
// CHECK-NEXT: status 0

// Clearing the cache removes only its own files.
// RUN: export WEFT_CACHE_DIR=%t/cache
// RUN: mkdir -m 700 cache cache/a && touch cache/a/notes cache/a/a123456789abcdef0123456789abcdef
// RUN: (weftc --show-cache; weftc --clear-cache; ls cache/a) | FileCheck %s --check-prefix=CACHE
// CACHE: cache: 1 entries
// CACHE-NEXT: cache: 0 entries
// CACHE-NEXT: {{^notes$}}

#ifdef HELPER
float twice(float x)
{
    return 2 * x;
}
#else
float twice(float x);

kernel void scale(global float *values)
{
    values[get_global_id(0)] = twice(values[get_global_id(0)]) * FACTOR;
}
#endif
