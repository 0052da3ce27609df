#pragma once

namespace fixpoint::test {

/// From now on the C library writes and reads 0.5 as "0,5", as it does for a user in Germany.
void useDecimalComma();

} // namespace fixpoint::test
