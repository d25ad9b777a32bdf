import Foundation

/// A way of running the workload, and of reading how many blocks it says have leaked.
struct Tool {
  let name: String
  /// The workload's arguments follow this.
  let command: [String]
  /// Each match in the output captures a number of leaked blocks.
  let leakPattern: String?
  var rounds = 11

  func leakedBlocks(in output: String) throws -> Int? {
    guard let leakPattern else { return nil }
    return output.matches(of: try Regex(leakPattern, as: (Substring, Substring).self))
      .reduce(0) { $0 + (Int($1.output.1.filter(\.isNumber)) ?? 0) }
  }

  /// Builds mortal and the workload. The program alone comes first, and mortal second.
  static func all() throws -> [Tool] {
    let mortal = try Workload.mortal()
    let plain = try Workload.load()
    let sanitizerSummary = #"leaked in (\d+) allocation"#

    var tools = [
      Tool(name: "the program alone", command: [plain], leakPattern: nil),
      Tool(
        name: "mortal run", command: [mortal, "run", "--", plain],
        leakPattern: #"keeps? ([\d,]+) object"#),
      Tool(
        name: "LeakSanitizer (-sanitize=address)",
        command: [try Workload.load(named: "load-asan", ["-sanitize=address"])],
        leakPattern: sanitizerSummary),
      Tool(
        name: "LeakSanitizer (standalone)",
        command: [try Workload.load(named: "load-lsan", ["-Xclang-linker", "-fsanitize=leak"])],
        leakPattern: sanitizerSummary),
    ]
    if try Measurement(of: ["valgrind", "--version"]).succeeded {
      tools.append(
        Tool(
          name: "valgrind", command: ["valgrind", "--leak-check=full", plain],
          leakPattern: #"(?:definitely|indirectly) lost: [\d,]+ bytes in ([\d,]+) blocks"#,
          rounds: 3))
    } else {
      print("valgrind is not installed, so it is left out.\n")
    }
    return tools
  }
}
