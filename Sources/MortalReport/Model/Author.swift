/// Whose code a type or a function is.
package enum Author: String, Sendable {
  case user, dependency, toolchain
}
