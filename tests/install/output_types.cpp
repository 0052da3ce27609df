#include <fixpoint/fixpoint.h>

#include <iostream>

int main(int /*argc*/, char** argv)
{
    const auto model = fixpoint::api::Model::open(argv[1]).value().repaired().value();
    for (const std::string& name : model.outputs())
        std::cout << name << ": " << model.withSizes({{"batch", 3}})->typeOf(name)->text << '\n';
}
