// A program that is marked as Swift, but has no runtime that mortal knows.

__attribute__((section("swift5_type_metadata"), used, retain)) static const int records[] = {4, -4};

int main(void) { return 0; }
