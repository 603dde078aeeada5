/* Runs the cases named on the command line, or all. */
#include "harness.h"

static bool passes(const std::string &name)
{
    try {
        queue q;
        cases.at(name)(q);
        q.wait_and_throw();
        for (void *memory : std::exchange(allocations, {}))
            free(memory, q);
    } catch (const std::exception &fault) {
        allocations.clear();
        std::cout << "FAIL " << name << ": " << fault.what() << std::endl;
        return false;
    }
    std::cout << "ok   " << name << std::endl;
    return true;
}

int main(int argc, char **argv)
{
    std::vector<std::string> names(argv + 1, argv + argc);
    if (names.empty())
        for (const auto &entry : cases)
            names.push_back(entry.first);
    size_t passed = std::count_if(names.begin(), names.end(), passes);
    std::cout << passed << " of " << names.size() << " passed\n";
    return passed != names.size();
}
