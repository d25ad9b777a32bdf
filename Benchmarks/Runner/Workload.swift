import Foundation

/// Builds the programs that the finder's benchmarks run.
enum Workload {
  private static let package = URL(filePath: #filePath).appending(path: "../../..").standardized

  static func mortal() throws -> String {
    try Measurement.require(
      ["swift", "build", "-c", "release", "--product", "mortal"], in: package)
    return package.appending(path: ".build/release/mortal").path
  }

  static func load(named name: String = "load", _ flags: [String] = []) throws -> String {
    let scratch = package.appending(path: ".build/benchmarks")
    try FileManager.default.createDirectory(at: scratch, withIntermediateDirectories: true)
    let source = package.appending(path: "Benchmarks/Workloads/Load.swift").path
    let program = scratch.appending(path: name).path
    try Measurement.require(["swiftc", "-O", "-parse-as-library", source, "-o", program] + flags)
    return program
  }
}
