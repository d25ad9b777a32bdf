import MortalHeapGraph
import MortalSystem

/// The options by which the user says whose code is whose.
enum AuthorOptions {
  static let all = [own, dependency]

  private static let own = Option(
    name: "own", value: .text(placeholder: "names"),
    help: "Count these modules or folders as your code. Separate them with commas.")
  private static let dependency = Option(
    name: "dependency", value: .text(placeholder: "names"),
    help: "Count these modules or folders as a dependency's code.")

  static func overrides(in arguments: Arguments) throws -> Authorship.Overrides {
    func names(_ option: Option) -> [String] {
      arguments.allValues(of: option).flatMap { $0.split(separator: ",") }.map(String.init)
    }
    if let both = names(own).first(where: names(dependency).contains) {
      throw Failure("'\(both)' is given to both --own and --dependency")
    }
    return Authorship.Overrides(own: names(own), dependencies: names(dependency))
  }
}
