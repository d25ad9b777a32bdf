import MortalHeapGraph
import MortalImage
import MortalLinux
import MortalReport
import MortalRuntime

/// Names one frame of an allocation's stack.
struct StackCode {
  let site: CodeSite
  /// The addresses to ask the symbolizer about.
  let samples: [Address]

  private let image: LoadedImage
  private let reflection: Reflection
  private let symbol: String?
  private let tests: Set<String>

  /// - Parameter tests: The image's functions that Swift Testing runs, without their parameters.
  init(_ site: CodeSite, in image: LoadedImage, tests: Set<String>, reflection: Reflection) {
    self.tests = tests
    self.site = site
    self.image = image
    self.reflection = reflection
    // A return address may already belong to the next line.
    samples =
      site.isReturnAddress
      ? [site.function &- 1] : ResumePoint(site, reflection: reflection).samples
    symbol = reflection.symbols.symbol(containing: samples.first ?? site.function)?.name
  }

  func calls(given answers: Symbolizer.Answers) -> [Call] {
    // The line of an `await` comes a little way into the code that follows it.
    let candidates = samples.compactMap { answers.frames[$0] }
    let frames = candidates.first { $0.last?.location != nil } ?? candidates.first ?? []
    let inlined = frames.dropLast().compactMap { call(to: $0.symbol, at: $0.location) }
    // The debug information may name a part of an async function less well than its symbol does.
    let name = symbol ?? frames.last?.symbol ?? ""
    return inlined + [call(to: name, at: frames.last?.location)].compactMap(\.self)
  }

  /// Returns `nil` for a function that nobody wrote, or that only passes a request on.
  private func call(to text: String, at location: SourceLocation?) -> Call? {
    let symbol = SymbolName(text)
    let kind: Call.Kind = site.isAwaitingFrame ? .awaiting : .plain
    let location = location.flatMap { $0.file.contains("<compiler-generated>") ? nil : $0 }
    // The optimiser gives tests that do the same one function, with the name of any of them.
    var isShared: Bool {
      symbol.isMergedFunction || reflection.symbols.hasAliases(samples.first ?? site.function)
    }
    if let test = symbol.test {
      guard !isShared else { return nil }
      return Call(
        function: test, module: Toolchain.swiftTesting, author: .toolchain, kind: kind, test: test)
    }
    guard !symbol.isAllocator, location?.isInTestRunner != true else { return nil }
    guard let name = FunctionName(symbol: text) else { return call(toC: text, at: location) }
    guard name.kind != .thunk, name.member != "$main()", symbol.forwardedFunction == nil,
      location != nil || !symbol.isAllocatingInitialiser
    else { return nil }
    let isToolchain = image.isToolchain || reflection.isToolchain(name.module, at: site.function)
    // A closure that was written in a test belongs to that test, on whichever thread it runs.
    let scope = name.enclosing.map { String($0[..<($0.lastIndex(of: "(") ?? $0.endIndex)]) }
    return Call(
      function: name.title, module: name.module, location: isToolchain ? nil : location,
      author: isToolchain ? .toolchain : .user, kind: kind,
      test: scope.flatMap { tests.contains($0) && !isShared ? $0 : nil })
  }

  private func call(toC text: String, at location: SourceLocation?) -> Call {
    let symbol = SymbolName(text)
    let isSystem = image.isLibc || LibraryName.isRuntime(image.name)
    let isToolchain = isSystem || image.isToolchain || location == nil && symbol.isOfRuntime
    // C that came with no source lines is somebody else's.
    let isUsers = location != nil || image.hasUsersSwift && (text.isEmpty || !image.hasDebugInfo)
    let offset = String(site.function &- image.bias, radix: 16)
    let isMain =
      text.hasPrefix(SymbolName.asyncMain)
      || text.hasSuffix("_main") && location?.file.hasSuffix(".swift") == true
    let function =
      if text.isEmpty {
        "\(image.name)+0x\(offset)"
      } else if isMain {
        "main"
      } else if symbol.isInternalToRuntime {
        "the Swift runtime"
      } else {
        text
      }
    return Call(
      function: function, module: image.name, location: isToolchain ? nil : location,
      author: isToolchain ? .toolchain : isUsers ? .user : .dependency,
      kind: kind(ofC: symbol, hasName: !text.isEmpty))
  }

  private func kind(ofC symbol: SymbolName, hasName: Bool) -> Call.Kind {
    if site.isAwaitingFrame { return .awaiting }
    if symbol.runsTask { return .executor }
    if image.isLibc { return .cLibrary }
    let isStatic = !reflection.images.contains { $0.name == LibraryName.swiftRuntime }
    return !hasName && isStatic && image.hasUsersSwift ? .anybodys : .plain
  }
}

extension FunctionName {
  /// As in `closure in Server.start()`.
  fileprivate var title: String {
    let scope = enclosing ?? "top-level code"
    return switch kind {
    case .closure, .methodReference, .thunk: "closure in \(scope)"
    case .localFunction(let name): "\(name) in \(scope)"
    case .function: scope
    }
  }
}

extension SourceLocation {
  /// Whether it is in the code that SwiftPM writes to list a package's tests and to start them.
  fileprivate var isInTestRunner: Bool {
    ["PackageTests.derived/", "PackageDiscoveredTests.derived/"].contains(where: file.contains)
  }
}
