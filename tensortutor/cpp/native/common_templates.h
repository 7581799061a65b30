// Templates that nearly every cell uses. The host holds their code, so cells need not generate it.
// Included twice there: once through the prelude, and once to define them.
#ifdef TENSORTUTOR_DEFINE_TEMPLATES
#define TENSORTUTOR_TEMPLATE template
#else
#define TENSORTUTOR_TEMPLATE extern template
#endif

TENSORTUTOR_TEMPLATE class std::vector<float>;
TENSORTUTOR_TEMPLATE class std::vector<double>;
TENSORTUTOR_TEMPLATE class std::vector<int64_t>;
TENSORTUTOR_TEMPLATE class std::vector<at::Tensor>;
TENSORTUTOR_TEMPLATE class std::optional<c10::SymInt>;
TENSORTUTOR_TEMPLATE class c10::intrusive_ptr<c10::TensorImpl, c10::UndefinedTensorImpl>;
TENSORTUTOR_TEMPLATE class c10::intrusive_ptr<c10::SymNodeImpl>;

#undef TENSORTUTOR_TEMPLATE
