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
  static func all(package: URL, scratch: URL) throws -> [Tool] {
    func workload(_ name: String, _ flags: [String] = []) throws -> String {
      let source = package.appending(path: "Benchmarks/Workloads/Load.swift").path
      let program = scratch.appending(path: name).path
      try Measurement.require(["swiftc", "-O", "-parse-as-library", source, "-o", program] + flags)
      return program
    }
    let build = ["swift", "build", "-c", "release", "--product", "mortal"]
    try Measurement.require(build, in: package)
    let mortal = package.appending(path: ".build/release/mortal").path
    let (plain, sanitizerSummary) = (try workload("load"), #"leaked in (\d+) allocation"#)

    var tools = [
      Tool(name: "the program alone", command: [plain], leakPattern: nil),
      Tool(
        name: "mortal run", command: [mortal, "run", "--", plain],
        leakPattern: #"keeps? ([\d,]+) object"#),
      Tool(
        name: "LeakSanitizer (-sanitize=address)",
        command: [try workload("load-asan", ["-sanitize=address"])], leakPattern: sanitizerSummary),
      Tool(
        name: "LeakSanitizer (standalone)",
        command: [try workload("load-lsan", ["-Xclang-linker", "-fsanitize=leak"])],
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
