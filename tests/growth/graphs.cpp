#include "tests/growth/graphs.h"

#include "tests/support/generated.h"
#include "tests/support/models.h"

#include <absl/strings/str_replace.h>

namespace fixpoint::growth {
namespace {

using test::numbered;

/// The graph is given as `numbered` takes it.
Model repeated(std::size_t count, std::string_view text)
{
    return test::modelFrom(R"(<ir_version: 9, opset_import: ["" : 17, "local" : 1]> g )" +
                           numbered(count, text));
}

Model chain(std::size_t size)
{
    return repeated(size, "(float[n,8] x0) => (float[n,8] x$) { |x$ = Tanh (x#)| }");
}

Model wide(std::size_t size)
{
    return repeated(size, R"((float[n,$] x) => (float[n,1] y, float[n,$] z) {
        |s#,| = Split <axis = 1> (x)  |r# = Tanh (s#)|  y = Sum (|r#,|)  z = Concat <axis = 1> (|r#,|) })");
}

Model manyReaders(std::size_t size)
{
    return repeated(size, "(float[n,8] x) => (|float[n,8] y#,|) { |y# = Elu <alpha = $.0> (x)| }");
}

Model manyPorts(std::size_t size)
{
    return repeated(size, "(|float[n,8] x#,|) => (|float[n,8] y#,|) { |y# = Tanh (x#)| }");
}

Model unrolled(std::size_t size)
{
    return repeated(size / 5, R"((float[$,n,2] x, float[n,2] h0) => (float[$,n,2] y)
        <float[2,2] w = {1,0,0,1}, int64[1] first = {0}, |int64 i# = {#},|> {
        |x# = Gather (x, i#)  m# = MatMul (h#, w)  a# = Add (m#, x#)  h$ = Tanh (a#)
         u# = Unsqueeze (h$, first)|
        y = Concat <axis = 0> (|u#,|) })");
}

Model sizeArithmetic(std::size_t size)
{
    return repeated(size, R"((float[n] x) => (float[?] y) <|int64[1] k# = {1},|> {
        s0 = Shape (x)  |s$ = Add (s#, k#)|  y = ConstantOfShape (s$) })");
}

Model namesAdded(std::size_t size)
{
    return repeated(size, R"((float[n,8] s0, |float[unk#,8] x#,|) => (float[?,8] s$) {
        |s$ = Add (s#, x#)| })");
}

Model namesJoined(std::size_t size)
{
    return repeated(size,
                    "(|float[unk#,1] x#,|) => (float[?,$] y) { y = Concat <axis = 1> (|x#,|) }");
}

Model namesSummed(std::size_t size)
{
    return repeated(size,
                    "(|float[unk#,1] x#,|) => (float[?,1] y) { y = Concat <axis = 0> (|x#,|) }");
}

Model manyRequirements(std::size_t size)
{
    return repeated(size / 4, R"((|float[n#] x#,|) => (|float[?,4] y#,|) <int64[2] rows = {-1,4}> {
        |y# = Reshape (x#, rows)| })");
}

Model manyModules(std::size_t size)
{
    return repeated(size / 2, R"((float[n,8] x0) => (float[n,8] x$) {
        |["/part#_/Tanh"] t# = Tanh (x#)  ["/part#_/Add"] x$ = Add (t#, x#)| })");
}

Model manyBranches(std::size_t size)
{
    return repeated(size / 4, R"((bool c, float[n,8] x0) => (float[n,8] x$) {
        |x$ = If (c) <then_branch = t () => (float[n,8] a#) { a# = Tanh (x#) },
                      else_branch = e () => (float[n,8] b#) { b# = Neg (x#) }>| })");
}

Model manyLoops(std::size_t size)
{
    return repeated(size / 4, R"((int64 trips, float[n,8] x0) => (float[n,8] x$) {
        |x$ = Loop (trips, "", x#) <body = b (int64 i#, bool c#, float[n,8] a#)
            => (bool d#, float[n,8] b#) { d# = Identity (c#)  b# = Tanh (a#) }>| })");
}

/// Each level has 500 nodes, since bodies lie at most 64 deep.
Model deepNesting(std::size_t size)
{
    constexpr std::size_t nodesPerLevel = 500;
    const std::string level = numbered(nodesPerLevel, R"(
        v@_0 = Tanh (x)  |v@_$ = Add (v@_#, x)|
        y@ = If (c) <else_branch = e () => (float[n,8] e@) { e@ = Neg (v@_$) },
                     then_branch = t () => (float[n,8] t@) { INNER  t@ = Add (v@_$, y^) }>)");
    std::string nodes = "y0 = Neg (x)";
    for (std::size_t depth = 1; depth <= size / nodesPerLevel; ++depth)
        nodes = absl::StrReplaceAll(
            level,
            {{"@", std::to_string(depth)}, {"^", std::to_string(depth - 1)}, {"INNER", nodes}});
    return repeated(size / nodesPerLevel,
                    "(bool c, float[n,8] x) => (float[n,8] y$) {" + nodes + "}");
}

Model manyFunctions(std::size_t size)
{
    return repeated(size / 2, R"((float[n,8] x0) => (float[n,8] x$) { |x$ = local.F# (x#)| }
        |<domain: "local", opset_import: ["" : 17]> F# (a) => (b) { b = Tanh (a) }|)");
}

Model manyCalls(std::size_t size)
{
    return repeated(size / 2, R"((float[n,8] x0) => (float[n,8] x$) { |x$ = local.F (x#)| }
        <domain: "local", opset_import: ["" : 17]> F (a) => (b) { b = Tanh (a) })");
}

Model unknownOperators(std::size_t size)
{
    return repeated(size, "(float[n,8] x0) => (float[n,8] x$) { |x$ = local.Op# (x#)| }");
}

Model staleDeclarations(std::size_t size)
{
    return repeated(size, "(float[n,8] x) => (|float[n,9] y#,|) { |y# = Elu <alpha = $.0> (x)| }");
}

Model wrongAxes(std::size_t size)
{
    return repeated(size, "(float[n,8] x) => (|float[n,8] y#,|) { |y# = Softmax <axis = 2> (x)| }");
}

Model wrongWeights(std::size_t size)
{
    return repeated(size, R"((float[n,1] x) => (float[n,2] y, float[n,2] z)
        <float[1,2] w = {1,2}, |float[2,1] w# = {1,2},|> {
        z = MatMul (x, w)  |y# = MatMul (x, w#)|  y = Sum (|y#,|) })");
}

Model oldAttributes(std::size_t size)
{
    return repeated(size, R"((float[n] x) => (|float[1,n] y#,|) {
        |y# = Unsqueeze <axes = [0]> (x)| })");
}

Model danglingInputs(std::size_t size)
{
    return repeated(size / 2, R"((float[n] x) => (|float[n] y#,|) {
        |hidden# = Tanh (x)  y# = Neg (hiden#)| })");
}

/// Each error hides the next.
Model errorsInSeries(std::size_t size)
{
    return repeated(size / 20, R"((float[n,8] x0, float[n,8] k) => (float[n,8] x$, float[n,8] z) {
        z = Add (x0, k)  |d# = Cast <to = 11> (x#)  x$ = Add (d#, x0)| })");
}

Model oneWrongInputOfMany(std::size_t size)
{
    return repeated(size, R"((float[n,8] x) => (float[n,?] y) { |r# = Elu <alpha = $.0> (x)|
        odd = Flatten <axis = 0> (x)  flat = Transpose (odd)  y = Concat <axis = 1> (|r#,|, flat) })");
}

constexpr auto shapes = std::to_array<GraphShape>({
    {"chain", chain},
    {"transformer", test::generatedTransformer},
    {"wide", wide},
    {"unrolled", unrolled},
    {"many_readers", manyReaders},
    {"many_ports", manyPorts},
    {"many_modules", manyModules},
    {"size_arithmetic", sizeArithmetic},
    {"names_added", namesAdded},
    {"names_joined", namesJoined},
    {"names_summed", namesSummed},
    {"many_requirements", manyRequirements},
    {"many_branches", manyBranches},
    {"many_loops", manyLoops},
    {"deep_nesting", deepNesting},
    {"many_functions", manyFunctions},
    {"many_calls", manyCalls},
    {"unknown_operators", unknownOperators, false},
    {"stale_declarations", staleDeclarations, false},
    {"wrong_axes", wrongAxes, false},
    {"wrong_weights", wrongWeights, false},
    {"old_attributes", oldAttributes, false},
    {"dangling_inputs", danglingInputs, false},
    {"errors_in_series", errorsInSeries, false},
    {"one_wrong_of_many", oneWrongInputOfMany, false},
});

} // namespace

std::span<const GraphShape> graphShapes()
{
    return shapes;
}

} // namespace fixpoint::growth
