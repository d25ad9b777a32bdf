import Foundation
import Testing

@testable import MortalImage
@testable import MortalRuntime

/// Checks the mangled-name parser and the layout rules on everything that this process has loaded.
@Suite struct ToolchainLayoutTests {
  @Test func everyPlainStructAndEnumHasTheLayoutThatTheRuntimeGivesIt() throws {
    // The runtime makes a type's metadata when its accessor is first called.
    let before = try OwnProcess.reflection()
    let metadata = Self.declarations(in: before)
      .filter { [.struct, .enum].contains($0.kind) && $0.parameterCount == 0 }
      .compactMap { declaration -> Address? in
        guard let descriptor = declaration.descriptor,
          let accessor = before.memory.relative(at: descriptor + 12)
        else { return nil }
        return unsafeBitCast(accessor, to: (@convention(c) (Int) -> Address).self)(0)
      }

    let reflection = try OwnProcess.reflection()
    let types = metadata.map(reflection.type(ofMetadata:))
    reflection.metadataOfType = [:]
    let engine = LayoutEngine(reflection: reflection)
    var unknown: [String] = []
    for (type, metadata) in zip(types, metadata) {
      let truth = try #require(reflection.witnesses(ofMetadata: metadata))
      guard let layout = engine.layout(of: type), !layout.isUnknown else {
        unknown.append(type.name)
        continue
      }
      let computed = [layout.size, layout.alignment, layout.extraInhabitants.count]
      let expected = [truth.size, truth.alignment, truth.extraInhabitantCount]
      #expect(computed == expected, "\(type.name)")
    }
    #expect(types.count > 1000)
    #expect(unknown.count * 100 < types.count, "\(unknown)")
  }

  @Test func theTypeOfEveryFieldCanBeParsed() throws {
    let reflection = try OwnProcess.reflection()
    var parsed = 0
    var failed: [String] = []
    for declaration in Self.declarations(in: reflection) where declaration.kind != .protocol {
      for field in reflection.fields(of: declaration) ?? [] {
        parsed += 1
        if field.type == reflection.type.unknown {
          failed.append("\(declaration.qualifiedName).\(field.name)")
        }
      }
    }
    #expect(parsed > 5000)
    #expect(failed.isEmpty)
  }

  private static func declarations(in reflection: Reflection) -> [Declaration] {
    reflection.images.flatMap { reflection.descriptorsByName(in: $0).values.joined() }
      .compactMap(reflection.declaration(at:)).filter { $0.descriptor != nil }
  }
}
