# frozen_string_literal: true

module Rrtrace
  module Probes
    # Puts probed code in the place of Bootsnap's, beneath its `load_iseq`, so that hooks built on Bootsnap's
    # still run. Its frames are called <main>, and it can be told to freeze some files' string literals.
    module BootsnapCache
      CACHE = "Bootsnap::CompileCache::ISeq"

      module Fetch
        def fetch(path, *, **) = Native.main_ractor? ? BootsnapCache.fetch(self, path) { super } : super
      end

      @given = {}

      class << self
        def attach
          return unless ISeq.singleton_class.ancestors.any? { |hook| hook.name == "#{CACHE}::InstructionSequenceMixin" }
          Object.const_get(CACHE).singleton_class.prepend(Fetch)
        end

        # The block is Bootsnap's own way, which also says Ruby's warnings only while its cache is cold.
        def fetch(cache, path, &theirs)
          return yield unless cache.cache_dir
          options = options_for(cache, path) if Probes.wanted?(path)
          @given[path] = (Loader.compile(path, "<main>", options, script_lines: false, &theirs) if options) || yield
        end

        # What came from here for `path`. It has probes, or is listed already, or needs none.
        def take(path) = @given.delete(path)

        private

        def options_for(cache, path)
          compiler = cache.respond_to?(:compiler_selector) ? cache.compiler_selector&.call(path) || cache.default_compiler : cache
          file, = cache::InstructionSequenceMixin.instance_method(:load_iseq).source_location
          name = compiler.equal?(cache) ? :DEFAULT : cache.constants.find { |constant| cache.const_get(constant).equal?(compiler) }
          case compiler.method(:input_to_storage).source_location&.first == file && name
          when :DEFAULT then ISeq.compile_option
          when :FROZEN_STRING_LITERAL then ISeq.compile_option.merge(frozen_string_literal: true)
          else Probes.list(path, "Bootsnap has another library's compiler for it")
          end
        end
      end
    end
  end
end
