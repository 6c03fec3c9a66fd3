#pragma once

namespace gcnsim::isa {

// IEEE 754's floats of 16 and 128 bits, which compilers name differently on each architecture.
#ifdef __aarch64__
using Float16 = __fp16;
using Float128 = long double;
#else
using Float16 = _Float16;
using Float128 = __float128;
#endif

}  // namespace gcnsim::isa
